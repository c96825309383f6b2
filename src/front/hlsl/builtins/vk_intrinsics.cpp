// The functions of the namespace vk.
#include <bit>

#include "base/name_table.h"
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {
namespace {

TypedExpr target_of(Context& context, const TypedExpr& pointer, const Type* type) {
  const TypedExpr block = dereference(
      context, pointer, context.types.internal(context.module.types[pointer.type->ir].element),
      Access::Writable);
  TypedExpr target = context.make(ExprKind::Member, type->plain, pointer.loc, {block});
  target.access = Access::Writable;
  return target;
}

TypedExpr raw_place(const Call& call, const Type* type, size_t alignment_at) {
  Context& context = call.context;
  const u32 alignment = alignment_at < call.arguments.size()
                            ? context.unsigned_value(call.arguments[alignment_at], "an alignment")
                            : 4;
  if (!std::has_single_bit(alignment))
    context.fail(call.loc, "an alignment must be a power of two");
  const Type* pointer =
      context.types.internal(context.resources.buffer_pointer_to(type, alignment, call.loc));
  const TypedExpr converted =
      context.operation(Op::ConvertUToPtr, pointer, call.loc, {call.as(0, Base::Uint64)});
  return target_of(context, converted, type);
}

TypedExpr raw_load(const Call& call) {
  return raw_place(
      call, call.template_arguments.empty() ? call.context.types.uint : call.template_arguments[0],
      1);
}

TypedExpr raw_store(const Call& call) {
  const Type* type = call.template_arguments.empty()
                         ? concrete(call.context, call.arguments[1]).type
                         : call.template_arguments[0];
  return call.context.then(assign(call.context, raw_place(call, type, 2), call.arguments[1]),
                           call.context.nothing(call.loc));
}

TypedExpr pointer_cast(const Call& call) {
  Context& context = call.context;
  const TypedExpr& pointer = call.arguments[0];
  if (!pointer.type->is(ObjectKind::BufferPointer))
    context.fail(pointer.loc, "'{}' takes a vk::BufferPointer", call.name);
  const Type* type = object_type(context, *pointer.type->object, call.template_arguments, call.loc);
  return type == pointer.type ? pointer : context.operation(Op::Bitcast, type, call.loc, {pointer});
}

TypedExpr read_clock(const Call& call) {
  return call.context.operation(Op::ReadClockKHR, call.context.types.scalar(Base::Uint64), call.loc,
                                {call.as(0, Base::Uint)});
}

TypedExpr execution_mode(const Call& call) {
  const ir::ExecutionMode mode =
      raw_mode(call.context, call.arguments, call.row->detail != 0, call.loc);
  return call.context.expand(
      call.context.types.void_type, call.loc, {}, Does::Write,
      [=](Emitter& e, Values) { return e.context.modes.push_back(mode), Value(); });
}

constexpr Intrinsic kVkRows[] = {
    {"RawBufferLoad", 1, 2, raw_load},
    {"RawBufferStore", 2, 3, raw_store},
    {"static_pointer_cast", 1, 1, pointer_cast},
    {"reinterpret_pointer_cast", 1, 1, pointer_cast},
    {"ReadClock", 1, 1, read_clock},
    {"ext_execution_mode", 1, 255, execution_mode},
    {"ext_execution_mode_id", 1, 255, execution_mode, Op::Nop, 1},
};
constexpr NameTable kVkTable(kVkRows);

}  // namespace

const Intrinsic* find_vk(std::string_view name) { return kVkTable.find(name); }

TypedExpr pointer_target(const Call& call) {
  return target_of(call.context, call.object, call.object.type->element);
}

}  // namespace shale::hlsl
