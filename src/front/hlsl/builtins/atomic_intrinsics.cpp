// Atomic operations and barriers.
#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {
namespace {

using spv::MemorySemantics;

// The pointer to a texel, or to one component of it.
TypedExpr texel_pointer(const Call& call, const TypedExpr& place, Expr& texel) {
  Context& context = call.context;
  if (context.module.types[texel.type].count != 1 || is_stored_as_words(place.type))
    context.fail(place.loc,
                 "'{}' needs a texture or a buffer whose texels are single integers or floats",
                 call.name);
  TypedExprVector operands;
  for (Expr* operand : texel.operands()) operands.push_back({operand, place.type});
  const ir::TypeId pointer = context.module.types.pointer(
      spv::StorageClass::Image, ir::numeric_type(scalar_of(sampled_base(place.type))));
  return context.expand(context.types.internal(pointer), call.loc, operands, Does::Vary,
                        [=](Emitter& e, Values in) {
                          return e.op(Op::ImageTexelPointer, pointer,
                                      {in[0], in[1], in.size() > 2 ? in[2] : e.uint(0)});
                        });
}

TypedExpr interlocked(const Call& call) {
  Context& context = call.context;
  const TypedExpr& place = call.arguments[0];
  if (!place.type->is_arithmetic() || place.type->size() != 1)
    context.fail(place.loc, "'{}' changes a scalar, not '{}'", call.name, name_of(place.type));
  require_writable(context, place, call.name);
  Expr& root = root_of(place);
  const Type* type = context.types.scalar(place.type->base);
  if (root.op == Op::ImageRead)
    return atomic_operation(call, texel_pointer(call, place, root),
                            context.types.scalar(sampled_base(type)), 1);
  bool is_shared = root.is(ExprKind::Dereference);
  if (root.is(ExprKind::Variable)) {
    // What a parameter refers to is checked once its function is inlined.
    const tree::Variable& variable = *root.variable;
    is_shared = variable.is_global
                    ? context.module.types[context.module[variable.value].type].storage() !=
                          spv::StorageClass::Private
                    : variable.passing != tree::Passing::In;
  }
  if (!is_shared)
    context.fail(place.loc, "'{}' changes only groupshared memory and writable resources",
                 call.name);
  return atomic_operation(call, context.address_of(place), type, 1);
}

constexpr u32 kShared = raw(MemorySemantics::WorkgroupMemory),
              kDevice = raw(MemorySemantics::UniformMemory) | raw(MemorySemantics::ImageMemory);

TypedExpr emit_barrier(const Call& call, u32 memory, bool is_device_wide, bool waits) {
  Context& context = call.context;
  if (!waits && memory == 0) return context.nothing(call.loc);
  return context.expand(context.types.void_type, call.loc, {}, Does::Write,
                        [=](Emitter& e, Values) {
                          const Value group = e.uint(raw(spv::Scope::Workgroup));
                          const Value scope = is_device_wide ? e.device_scope() : group;
                          const Value semantics = e.barrier_semantics(memory);
                          waits ? e.effect(Op::ControlBarrier, {group, scope, semantics})
                                : e.effect(Op::MemoryBarrier, {scope, semantics});
                          return Value();
                        });
}

TypedExpr barrier(const Call& call) {
  return emit_barrier(call, call.row->detail, call.row->detail != kShared,
                      call.row->op == Op::ControlBarrier);
}

TypedExpr flagged_barrier(const Call& call) {
  const u32 kinds =
      call.arguments[0].type->is_resource()
          ? 1
          : call.context.unsigned_value(call.arguments[0], "a barrier's kind of memory");
  const u32 how = call.context.unsigned_value(call.arguments[1], "a barrier's flags");
  return emit_barrier(call, ((kinds & 1) != 0 ? kDevice : 0) | ((kinds & 2) != 0 ? kShared : 0),
                      (how & 4) != 0, (how & 1) != 0);
}

constexpr Intrinsic kAtomicRows[] = {
    {"InterlockedAdd", 2, 3, interlocked, Op::AtomicFAddEXT},
    {"InterlockedMin", 2, 3, interlocked, Op::AtomicFMinEXT},
    {"InterlockedMax", 2, 3, interlocked, Op::AtomicFMaxEXT},
    {"InterlockedAnd", 2, 3, interlocked, Op::AtomicAnd},
    {"InterlockedOr", 2, 3, interlocked, Op::AtomicOr},
    {"InterlockedXor", 2, 3, interlocked, Op::AtomicXor},
    {"InterlockedExchange", 3, 3, interlocked, Op::AtomicExchange},
    {"InterlockedCompareExchange", 4, 4, interlocked, Op::AtomicCompareExchange},
    {"InterlockedCompareStore", 3, 3, interlocked, Op::AtomicCompareExchange},
    {"InterlockedCompareExchangeFloatBitwise", 4, 4, interlocked, Op::AtomicCompareExchange},
    {"InterlockedCompareStoreFloatBitwise", 3, 3, interlocked, Op::AtomicCompareExchange},
    {"GroupMemoryBarrier", 0, 0, barrier, Op::MemoryBarrier, kShared},
    {"DeviceMemoryBarrier", 0, 0, barrier, Op::MemoryBarrier, kDevice},
    {"AllMemoryBarrier", 0, 0, barrier, Op::MemoryBarrier, kShared | kDevice},
    {"GroupMemoryBarrierWithGroupSync", 0, 0, barrier, Op::ControlBarrier, kShared},
    {"DeviceMemoryBarrierWithGroupSync", 0, 0, barrier, Op::ControlBarrier, kDevice},
    {"AllMemoryBarrierWithGroupSync", 0, 0, barrier, Op::ControlBarrier, kShared | kDevice},
    {"Barrier", 2, 2, flagged_barrier},
};
constexpr NameTable kAtomicTable(kAtomicRows);

}  // namespace

const Intrinsic* find_atomic(std::string_view name) { return kAtomicTable.find(name); }

// The memory may hold the bits of `type` as uints.
TypedExpr atomic_operation(const Call& call, const TypedExpr& pointer, const Type* type,
                           size_t first) {
  Context& context = call.context;
  const Op op = for_base(call.row->op, type->base);
  const bool in_words = call.object.node != nullptr;
  if (type->base == Base::Bool || bit_width(scalar_of(type->base)) < 32 ||
      (is_float(type->base) && op != Op::AtomicExchange &&
       !(in_words && op == Op::AtomicCompareExchange)))
    context.fail(call.loc, "Vulkan has no '{}' for '{}'", call.name, name_of(type));
  TypedExprVector operands{pointer, call.as(first, type)};
  if (op == Op::AtomicCompareExchange) operands.push_back(call.as(first + 1, type));
  const size_t output = first + operands.size() - 1;
  const TypedExpr old =
      context.expand(type, call.loc, operands, Does::Write, [=](Emitter& e, Values in) {
        const ir::Type target = e.shape_of(in[0]);
        // Until a call is inlined, a parameter might be either kind of memory; the wider scope
        // serves both.
        const Value scope = target.storage() == spv::StorageClass::Workgroup
                                ? e.uint(raw(spv::Scope::Workgroup))
                                : e.device_scope();
        ValueVector all{in[0], scope, e.uint(0)};
        if (in.size() == 3) all.append(Values({e.uint(0), e.bitcast(in[2], target.element)}));
        all.push_back(e.bitcast(in[1], target.element));
        return e.bitcast(e.op(op, target.element, all), type->ir);
      });
  return output < call.arguments.size() ? call.with_output(output, old, context.nothing(call.loc))
                                        : context.then(old, context.nothing(call.loc));
}

}  // namespace shale::hlsl
