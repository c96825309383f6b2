// Atomics and barriers with their scopes and semantics (GL_KHR_memory_scope_semantics).
#include <algorithm>
#include <bit>
#include <optional>

#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

using spv::MemorySemantics;

constexpr u32 kAcquire = raw(MemorySemantics::Acquire), kRelease = raw(MemorySemantics::Release),
              kBoth = raw(MemorySemantics::AcquireRelease);
constexpr u32 kAvailable = raw(MemorySemantics::MakeAvailable),
              kVisible = raw(MemorySemantics::MakeVisible),
              kVolatile = raw(MemorySemantics::Volatile);
constexpr u32 kOrder = kAcquire | kRelease | kBoth;
constexpr u32 kOutput = raw(MemorySemantics::OutputMemory);
constexpr u32 kStorage = raw(MemorySemantics::UniformMemory) |
                         raw(MemorySemantics::WorkgroupMemory) | raw(MemorySemantics::ImageMemory) |
                         kOutput;

// Gives the rule that the semantics break, or null. `only_reads` is true for a load, and for the
// semantics that a compare-and-swap uses when it fails.
const char* why_invalid(Op op, bool only_reads, u32 storage, u32 semantics) {
  const u32 order = semantics & kOrder;
  const bool is_barrier = op == Op::ControlBarrier || op == Op::MemoryBarrier ||
                          op == Op::ControlBarrierArriveEXT || op == Op::ControlBarrierWaitEXT;
  if ((semantics & ~(kOrder | kAvailable | kVisible | kVolatile)) != 0)
    return "these are not gl_Semantics values";
  if ((storage & ~kStorage) != 0) return "the storage semantics are not gl_StorageSemantics values";
  if (std::popcount(order) > 1)
    return "only one of acquire, release and acquire-release may be given";
  if (only_reads && (order & ~kAcquire) != 0) return "a load cannot release";
  if (op == Op::AtomicStore && (order & ~kRelease) != 0) return "a store cannot acquire";
  if (op == Op::ControlBarrierArriveEXT && (order & ~kRelease) != 0)
    return "arriving cannot acquire";
  if (op == Op::ControlBarrierWaitEXT && (order & ~kAcquire) != 0) return "waiting cannot release";
  if (op == Op::MemoryBarrier && order == 0)
    return "a memory barrier must acquire, release or both";
  if (order != 0 && storage == 0) return "acquiring or releasing needs storage semantics";
  if (order == 0 && storage != 0) return "storage semantics need acquire, release or both";
  if ((semantics & kAvailable) != 0 && (order & ~kAcquire) == 0)
    return "gl_SemanticsMakeAvailable needs a release";
  if ((semantics & kVisible) != 0 && (order & ~kRelease) == 0)
    return "gl_SemanticsMakeVisible needs an acquire";
  return is_barrier && (semantics & kVolatile) != 0 ? "a barrier cannot be volatile" : nullptr;
}

Expr* checked_scope(ExprBuilder& builder, Expr* scope) {
  if (!scope->is(ExprKind::Constant))
    return builder.fail(scope->loc, "a scope must be a constant expression");
  if (builder.is_constant(scope) &&
      builder.module[scope->value].bits == raw(spv::Scope::QueueFamily))
    builder.module.vulkan_memory_model = true;
  return scope;
}

Expr* checked_semantics(ExprBuilder& builder, Op op, bool only_reads, const Expr* storage_argument,
                        const Expr* semantics_argument) {
  const std::optional<i64> storage =
      builder.integer_value(storage_argument, "the storage semantics");
  const std::optional<i64> semantics = builder.integer_value(semantics_argument, "the semantics");
  if (!storage || !semantics) return builder.poison();
  if (const char* reason =
          why_invalid(op, only_reads, static_cast<u32>(*storage), static_cast<u32>(*semantics)))
    return builder.fail(semantics_argument->loc, "{}", reason);
  const auto both = static_cast<u32>(*storage | *semantics);
  if ((both & (kAvailable | kVisible | kVolatile | kOutput)) != 0)
    builder.module.vulkan_memory_model = true;
  return builder.uint_constant(both);
}

// A compare-and-swap has separate semantics for failure, which must be no stronger than those for
// success.
Expr* checked_failure_semantics(ExprBuilder& builder, const Expr* on_success, const Expr* storage,
                                const Expr* semantics) {
  Expr* on_failure =
      checked_semantics(builder, Op::AtomicCompareExchange, true, storage, semantics);
  if (failed(on_failure) || failed(on_success)) return on_failure;
  const u64 success = builder.module[on_success->value].bits,
            failure = builder.module[on_failure->value].bits;
  const u64 allowed = success | ((success & kBoth) != 0 ? kAcquire : 0);
  if ((failure & ~allowed) == 0 && ((failure ^ success) & kVolatile) == 0) return on_failure;
  return builder.fail(semantics->loc,
                      "the semantics for a failed swap must be no stronger than those for success, "
                      "and as volatile");
}

void require_float_atomic(const Environment& env, Op op, Scalar scalar, Loc loc) {
  const bool is_newer = scalar == Scalar::F16 || op == Op::AtomicFMinEXT || op == Op::AtomicFMaxEXT;
  env.require(with(is_newer ? EXT_shader_atomic_float2 : EXT_shader_atomic_float), loc,
              "this atomic operation on a float");
}

}  // namespace

Expr* atomic(ExprBuilder& builder, Op op, TypeId type, Expr* pointer, Exprs rest, Loc loc) {
  if (builder.types[type].is(TypeKind::Vector))
    builder.env.require(with(NV_shader_atomic_fp16_vector), loc, "an atomic operation on a vector");
  else if (const Scalar scalar = builder.types[type].scalar;
           is_float(scalar) && !(op == Op::AtomicExchange && pointer->op == Op::ImageTexelPointer))
    require_float_atomic(builder.env, op, scalar, loc);
  const bool swaps = op == Op::AtomicCompareExchange;
  const u32 data_count = op == Op::AtomicLoad ? 0 : swaps ? 2 : 1;
  const Exprs explicit_order = rest.subspan(data_count);
  ExprVector operands{pointer};
  if (explicit_order.empty()) {
    const bool is_volatile =
        builder.module.vulkan_memory_model && (pointer->memory & ir::memory::kVolatile) != 0;
    operands.push_back(builder.make(ExprKind::DeviceScope, ir::kUint, loc, {}));
    for (u32 i = 0; i < std::max(data_count, 1U); ++i)
      operands.push_back(builder.uint_constant(is_volatile ? kVolatile : 0));
  } else {
    operands.push_back(checked_scope(builder, explicit_order[0]));
    operands.push_back(
        checked_semantics(builder, op, op == Op::AtomicLoad, explicit_order[1], explicit_order[2]));
    if (swaps)
      operands.push_back(checked_failure_semantics(builder, operands.back(), explicit_order[3],
                                                   explicit_order[4]));
  }
  ExprVector data(rest.first(data_count));
  if (swaps && share_if_order_matters(builder, data))
    data[1] = sequence(builder, data[0], data[1], loc);
  for (u32 i = data_count; i != 0; --i) operands.push_back(data[i - 1]);
  if (std::any_of(operands.begin(), operands.end(), failed)) return builder.poison();
  Expr* result = builder.operation(op, op == Op::AtomicStore ? TypeId::Void : type, loc, operands);
  result->precision = Precision::High;
  return result;
}

Expr* scoped_barrier(ExprBuilder& builder, Op op, Exprs arguments, Loc loc) {
  ExprVector operands;
  for (Expr* scope : arguments.first(arguments.size() - 2))
    operands.push_back(checked_scope(builder, scope));
  operands.push_back(
      checked_semantics(builder, op, false, arguments[arguments.size() - 2], arguments.back()));
  return std::any_of(operands.begin(), operands.end(), failed)
             ? builder.poison()
             : builder.operation(op, TypeId::Void, loc, operands);
}

}  // namespace shale::glsl
