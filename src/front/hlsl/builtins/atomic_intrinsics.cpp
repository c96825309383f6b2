// The Interlocked functions and the barriers.
#include "front/hlsl/builtins/emit/memory.h"
#include "front/hlsl/builtins/tables.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

constexpr IntrinsicOp kTexelPointer{"T* pointer_to_texel(image, position, [sample])",
                                    Effects::Varies, emit::pointer_to_texel};

// `place` is the node `texel` itself, or a swizzle of its only component.
TypedExpr texel_pointer(const Call& call, const TypedExpr& place, Expr& texel) {
  ExprFactory& exprs = call.exprs;
  if (exprs.module.types[texel.type].count != 1 || is_stored_as_words(place.type))
    exprs.fail({place.loc, DiagnosticId::TypeMismatch},
               "'{}' needs a texture or a buffer whose texels are single integers or floats",
               call.name);
  TypedExprVector operands;
  for (u32 i = 0; i < texel.count; ++i)
    operands.push_back({&texel[i], node_of(texel).operand_types[i]});
  const ir::TypeId pointer = exprs.module.types.pointer(
      spv::StorageClass::Image, ir::numeric_type(scalar_of(sampled_base(place.type))));
  return intrinsic_node(exprs, kTexelPointer, exprs.types.internal(pointer), call.loc, operands);
}

// Whether other threads may see the memory of a place with this root. An output parameter is
// accepted for now, and the memory that it refers to is checked after inlining.
bool may_be_shared_memory(const ir::Module& module, const Expr& root) {
  if (!root.is(ExprKind::Variable)) return root.is(ExprKind::Dereference);
  const tree::Variable& variable = *root.variable;
  if (!variable.is_global) return variable.passing != tree::Passing::In;
  return !variable.value ||
         module.types[module[variable.value].type].storage() != spv::StorageClass::Private;
}

TypedExpr check_interlocked(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr& place = call.arguments[0];
  if (!place.type->is_arithmetic() || place.type->size() != 1)
    exprs.fail({place.loc, DiagnosticId::TypeMismatch}, "'{}' changes a scalar, not '{}'",
               call.name, name_of(place.type));
  require_writable(exprs, place, call.name);
  Expr& root = root_of(place);
  const Type* type = exprs.types.scalar(place.type->base);
  if (is_node_of(root, kWritableTexel))
    return atomic_operation(call, texel_pointer(call, place, root),
                            exprs.types.scalar(sampled_base(type)));
  if (!may_be_shared_memory(exprs.module, root))
    exprs.fail(place.loc, "'{}' changes only groupshared memory and writable resources", call.name);
  return atomic_operation(call, exprs.address_of(place), type);
}

constexpr u32 kGroupMemory = raw(spv::MemorySemantics::WorkgroupMemory),
              kDeviceMemory =
                  raw(spv::MemorySemantics::UniformMemory) | raw(spv::MemorySemantics::ImageMemory),
              kAllMemory = kGroupMemory | kDeviceMemory;

TypedExpr barrier_node(const Call& call, const emit::Barrier& barrier) {
  if (!barrier.waits_for_group && barrier.memory == 0) return call.exprs.nothing(call.loc);
  return node_for(call, call.exprs.types.void_type, {}, barrier);
}

TypedExpr check_fixed_barrier(const Call& call) {
  const u32 memory = call.row->detail;
  return barrier_node(call, {memory, memory != kGroupMemory, call.row->op == Op::ControlBarrier});
}

TypedExpr check_barrier(const Call& call) {
  // The values of HLSL's UAV_MEMORY and GROUP_SHARED_MEMORY, and of GROUP_SYNC and DEVICE_SCOPE.
  constexpr u32 kUav = 1, kGroupShared = 2, kGroupSync = 1, kDeviceScope = 4;
  const u32 kinds =
      call.arguments[0].type->is_resource()
          ? kUav
          : call.exprs.unsigned_value(call.arguments[0], "a barrier's kind of memory");
  const u32 flags = call.exprs.unsigned_value(call.arguments[1], "a barrier's flags");
  const u32 memory =
      ((kinds & kUav) != 0 ? kDeviceMemory : 0) | ((kinds & kGroupShared) != 0 ? kGroupMemory : 0);
  return barrier_node(call, {memory, (flags & kDeviceScope) != 0, (flags & kGroupSync) != 0});
}

// `op` is the instruction for floats, if there is one.
constexpr Intrinsic interlocked(std::string_view signature, Op op) {
  return {signature, Effects::Writes, check_interlocked, emit::atomic, op};
}

constexpr Intrinsic fixed_barrier(std::string_view signature, Op op, u32 memory) {
  return {signature, Effects::Writes, check_fixed_barrier, emit::barrier, op, memory};
}

constexpr Intrinsic kAtomicRows[] = {
    interlocked("void InterlockedAdd(inout integer place, integer value, [out integer old])",
                Op::AtomicFAddEXT),
    interlocked("void InterlockedMin(inout integer place, integer value, [out integer old])",
                Op::AtomicFMinEXT),
    interlocked("void InterlockedMax(inout integer place, integer value, [out integer old])",
                Op::AtomicFMaxEXT),
    interlocked("void InterlockedAnd(inout integer place, integer value, [out integer old])",
                Op::AtomicAnd),
    interlocked("void InterlockedOr(inout integer place, integer value, [out integer old])",
                Op::AtomicOr),
    interlocked("void InterlockedXor(inout integer place, integer value, [out integer old])",
                Op::AtomicXor),
    interlocked("void InterlockedExchange(inout number place, number value, out number old)",
                Op::AtomicExchange),
    interlocked("void InterlockedCompareExchange(inout integer place, integer expected, "
                "integer value, out integer old)",
                Op::AtomicCompareExchange),
    interlocked(
        "void InterlockedCompareStore(inout integer place, integer expected, integer value)",
        Op::AtomicCompareExchange),
    interlocked("void InterlockedCompareExchangeFloatBitwise(inout float place, float expected, "
                "float value, out float old)",
                Op::AtomicCompareExchange),
    interlocked(
        "void InterlockedCompareStoreFloatBitwise(inout float place, float expected, float value)",
        Op::AtomicCompareExchange),

    fixed_barrier("void GroupMemoryBarrier()", Op::MemoryBarrier, kGroupMemory),
    fixed_barrier("void DeviceMemoryBarrier()", Op::MemoryBarrier, kDeviceMemory),
    fixed_barrier("void AllMemoryBarrier()", Op::MemoryBarrier, kAllMemory),
    fixed_barrier("void GroupMemoryBarrierWithGroupSync()", Op::ControlBarrier, kGroupMemory),
    fixed_barrier("void DeviceMemoryBarrierWithGroupSync()", Op::ControlBarrier, kDeviceMemory),
    fixed_barrier("void AllMemoryBarrierWithGroupSync()", Op::ControlBarrier, kAllMemory),
    {"void Barrier(const uint memory, const uint flags)", Effects::Writes, check_barrier,
     emit::barrier},
    {"void Barrier(Resource resource, const uint flags)", Effects::Writes, check_barrier,
     emit::barrier},
    {},
};

}  // namespace

constexpr IntrinsicTable kAtomicFunctions = table_of<kAtomicRows>();

TypedExpr atomic_operation(const Call& call, const TypedExpr& pointer, const Type* type) {
  ExprFactory& exprs = call.exprs;
  const Op op = call.row->op;
  // SPIR-V's compare-exchange takes only integers. A float in a byte address buffer can still be
  // used, because that buffer's memory is made of uints.
  const bool compares_floats = op == Op::AtomicCompareExchange &&
                               call.row->prototype.parameters()[1].type.base == Base::Float;
  if (compares_floats && type->base == Base::Float && call.object.node == nullptr)
    exprs.fail({call.loc, DiagnosticId::Target}, "Vulkan has no '{}' for '{}'", call.name,
               name_of(type));
  const bool takes_floats =
      op == Op::AtomicExchange || (compares_floats && type->base == Base::Float);
  if (type->base == Base::Bool || bit_width(scalar_of(type->base)) < 32 ||
      (is_float(type->base) && !takes_floats))
    exprs.fail({call.loc, DiagnosticId::TypeMismatch}, "'{}' changes {} of 32 or 64 bits, not '{}'",
               call.name, op == Op::AtomicExchange ? "numbers" : "integers", name_of(type));
  TypedExprVector operands{pointer, call.as(1, type)};
  if (op == Op::AtomicCompareExchange) operands.push_back(call.as(2, type));
  const size_t output = operands.size();
  const TypedExpr old = node_for(call, type, operands);
  return output < call.arguments.size() ? with_output(call, output, old, exprs.nothing(call.loc))
                                        : exprs.then(old, exprs.nothing(call.loc));
}

}  // namespace shale::hlsl
