// The functions of the namespace vk, and the method of vk::BufferPointer.
#include <bit>

#include "front/hlsl/builtins/emit/stages.h"
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/tables.h"
#include "front/hlsl/check/built_in_names.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

// In the IR, a buffer pointer points to a block whose only member is the value.
TypedExpr target_of(ExprFactory& exprs, const TypedExpr& pointer, const Type* type) {
  const TypedExpr block = dereference(
      exprs, pointer, exprs.types.internal(exprs.module.types[pointer.type->ir].element),
      Access::Writable);
  TypedExpr target = exprs.make(ExprKind::Member, type->plain, pointer.loc, {block});
  target.access = Access::Writable;
  return target;
}

TypedExpr check_pointer_get(const Call& call) {
  return target_of(call.exprs, call.object, call.object.type->element);
}

// The value of `type` at the address that is the first argument.
TypedExpr place_at_address(const Call& call, const Type* type, size_t alignment_at) {
  ExprFactory& exprs = call.exprs;
  const u32 alignment = alignment_at < call.arguments.size()
                            ? exprs.unsigned_value(call.arguments[alignment_at], "an alignment")
                            : 4;
  if (!std::has_single_bit(alignment))
    exprs.fail(call.arguments[alignment_at].loc, "an alignment must be a power of two");
  const Type* pointer =
      exprs.types.internal(exprs.resources.buffer_pointer_to(type, alignment, call.loc));
  const TypedExpr converted =
      exprs.operation(Op::ConvertUToPtr, pointer, call.loc, {call.as(0, Base::Uint64)});
  return target_of(exprs, converted, type);
}

TypedExpr check_raw_load(const Call& call) {
  return place_at_address(
      call, call.template_arguments.empty() ? call.exprs.types.uint : call.template_arguments[0],
      1);
}

TypedExpr check_raw_store(const Call& call) {
  const Type* type = call.template_arguments.empty() ? concrete(call.exprs, call.arguments[1]).type
                                                     : call.template_arguments[0];
  return call.exprs.then(assign(call.exprs, place_at_address(call, type, 2), call.arguments[1]),
                         call.exprs.nothing(call.loc));
}

TypedExpr check_pointer_cast(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr& pointer = call.arguments[0];
  if (!pointer.type->is(ObjectKind::BufferPointer))
    exprs.fail({pointer.loc, DiagnosticId::TypeMismatch}, "'{}' takes a vk::BufferPointer",
               call.name);
  const Type* type = object_type(exprs, *pointer.type->object, call.template_arguments, call.loc);
  return type == pointer.type ? pointer : exprs.operation(Op::Bitcast, type, call.loc, {pointer});
}

template <bool kTakesIds>
TypedExpr check_execution_mode(const Call& call) {
  return node_for(call, call.exprs.types.void_type, {},
                  raw_mode(call.exprs, call.arguments, kTakesIds, call.loc));
}

constexpr Intrinsic kVkRows[] = {
    {"T RawBufferLoad<T>(uint64_t address, [const uint alignment])", Effects::Varies,
     check_raw_load},
    {"uint RawBufferLoad(uint64_t address, [const uint alignment])", Effects::Varies,
     check_raw_load},
    {"void RawBufferStore<T>(uint64_t address, T value, [const uint alignment])", Effects::Writes,
     check_raw_store},
    {"BufferPointer static_pointer_cast<T>(BufferPointer pointer)", Effects::None,
     check_pointer_cast},
    {"BufferPointer reinterpret_pointer_cast<T>(BufferPointer pointer)", Effects::None,
     check_pointer_cast},
    {"uint64_t ReadClock(uint scope)", Effects::Writes, check_instruction, nullptr,
     Op::ReadClockKHR},
    {"void ext_execution_mode(const uint mode, ...)", Effects::Writes, check_execution_mode<false>,
     emit::execution_mode},
    {"void ext_execution_mode_id(const uint mode, ...)", Effects::Writes,
     check_execution_mode<true>, emit::execution_mode},
    {},
};

constexpr Intrinsic kBufferPointerRows[] = {
    {"Element Get()", Effects::Varies, check_pointer_get},
    {},
};

}  // namespace

constexpr IntrinsicTable kVkFunctions = table_of<kVkRows>();
constexpr IntrinsicTable kBufferPointerMethods = table_of<kBufferPointerRows>();

}  // namespace shale::hlsl
