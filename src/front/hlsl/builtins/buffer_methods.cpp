// The methods of structured and byte address buffers.
#include "front/hlsl/builtins/emit/memory.h"
#include "front/hlsl/builtins/tables.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

constexpr IntrinsicOp kWordPointer{"uint* pointer_to_word(buffer, uint address)", Effects::Varies,
                                   emit::pointer_to_word},
    kElementPointer{"T* pointer_to_element(buffer, index)", Effects::Varies,
                    emit::pointer_to_element};

TypedExpr buffer_pointer(const Call& call) { return call.exprs.resources.pointer_to(call.object); }

TypedExpr counter_pointer(ExprFactory& exprs, const TypedExpr& buffer) {
  return exprs.resources.pointer_to(buffer, true);
}

TypedExpr unless_status_is_wanted(const Call& call, const TypedExpr& loaded) {
  if (call.arguments.size() == 1) return loaded;
  require_writable(call.exprs, call.arguments[1], call.name);
  return refused_if_reached(
      call, loaded.type,
      formatted("Vulkan gives no status for a load from '{}'", call.object.type->object->name));
}

// Describes the value of a Load or a Store. A `T` is the template argument, or else `deduced`.
emit::PackedValue packed_value(const Call& call, TypePattern pattern, const Type* deduced) {
  if (pattern.word != TypeWord::Generic) return {type_for(call, pattern)};
  const Type* type = call.template_arguments.empty() ? deduced : call.template_arguments[0];
  if (holds_object(type) || type->is_unsized())
    call.exprs.fail({call.loc, DiagnosticId::TypeMismatch}, "'{}' cannot move a '{}'", call.name,
                    name_of(type));
  if (leaf_count(type) > limits::kConstituents)
    call.exprs.fail({call.loc, DiagnosticId::Limit},
                    "'{}' cannot move a '{}', which has more than {} scalars", call.name,
                    name_of(type), limits::kConstituents);
  if (!type->is_aggregate()) return {type};
  return {type, call.exprs.resources.packed_layout_of(type, call.loc)};
}

TypedExpr check_load_bytes(const Call& call) {
  const emit::PackedValue value =
      packed_value(call, call.row->prototype.result, call.exprs.types.uint);
  return unless_status_is_wanted(
      call,
      node_for(call, value.type->plain, {buffer_pointer(call), call.as(0, Base::Uint)}, value));
}

TypedExpr check_store_bytes(const Call& call) {
  const emit::PackedValue value = packed_value(call, call.row->prototype.parameters()[1].type,
                                               concrete(call.exprs, call.arguments[1]).type);
  return node_for(call, call.exprs.types.void_type,
                  {buffer_pointer(call), call.as(0, Base::Uint), call.as(1, value.type)}, value);
}

TypedExpr check_interlocked_bytes(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const Base given = arithmetic(exprs, call.arguments[1], call.name).type->base;
  Base base = call.row->prototype.parameters()[1].type.base;
  const bool is_wide = base == Base::Uint64;
  // Only a minimum and a maximum depend on the sign.
  if (is_signed(scalar_of(given)) &&
      (call.row->op == Op::AtomicFMinEXT || call.row->op == Op::AtomicFMaxEXT))
    base = is_wide ? Base::Int64 : Base::Int;
  const u32 log2_of_size = is_wide ? 3 : 2;
  const TypedExpr pointer = intrinsic_node(
      exprs, kWordPointer, exprs.types.internal(ir::TypeId::None), call.loc,
      {exprs.resources.pointer_to(call.object, is_wide), call.as(0, Base::Uint)}, log2_of_size);
  return atomic_operation(call, pointer, exprs.types.scalar(base));
}

TypedExpr check_size_in_bytes(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr words = node_for(call, exprs.types.uint, {buffer_pointer(call)});
  return with_output(call, 0, binary(exprs, pp::TokenKind::Star, words, exprs.uint(4), call.loc),
                     exprs.nothing(call.loc));
}

TypedExpr check_length_and_stride(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr length = node_for(call, exprs.types.uint, {buffer_pointer(call)});
  const TypedExpr stride = exprs.resources.stride_of(call.object.type->element, call.loc);
  return with_output(call, 0, length, with_output(call, 1, stride, exprs.nothing(call.loc)));
}

TypedExpr element_at(ExprFactory& exprs, const TypedExpr& pointer, const Type* buffer,
                     const TypedExpr& index, Loc loc) {
  const Access access = buffer->object->has(trait::kWritable) ? Access::Writable : Access::ReadOnly;
  const TypedExpr element = intrinsic_node(
      exprs, kElementPointer, exprs.types.internal(ir::TypeId::None), loc, {pointer, index});
  return dereference(exprs, element, buffer->element, access);
}

TypedExpr check_load_element(const Call& call) {
  const TypedExpr index = call.as(0, Base::Int);
  return unless_status_is_wanted(
      call, element_at(call.exprs, buffer_pointer(call), call.object.type, index, call.loc));
}

TypedExpr check_counter_step(const Call& call) {
  return node_for(call, call.exprs.types.uint, {counter_pointer(call.exprs, call.object)});
}

// The intrinsic's own node increments or decrements the counter, and gives the index of the element
// to write or to read.
TypedExpr check_append_or_consume(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr buffer =
      call.object.node->has(tree::expr_flag::kHasEffects) ? exprs.share(call.object) : call.object;
  const TypedExpr pointer = exprs.resources.pointer_to(buffer);
  const TypedExpr index = node_for(call, exprs.types.uint, {counter_pointer(exprs, buffer)});
  const TypedExpr element = element_at(exprs, pointer, buffer.type, index, call.loc);
  if (call.arguments.empty()) return element;
  const TypedExpr stored =
      exprs.then(assign(exprs, element, call.arguments[0]), exprs.nothing(call.loc));
  return buffer.node == call.object.node ? stored : exprs.then(buffer, stored);
}

bool is_writable_buffer(const ObjectInfo& buffer) { return buffer.has(trait::kWritable); }
bool is_append_buffer(const ObjectInfo& buffer) { return buffer.has(trait::kAppends); }
bool is_consume_buffer(const ObjectInfo& buffer) { return buffer.has(trait::kConsumes); }
bool can_be_indexed(const ObjectInfo& buffer) {
  return !buffer.has(trait::kAppends | trait::kConsumes);
}
bool has_visible_counter(const ObjectInfo& buffer) {
  return is_writable_buffer(buffer) && can_be_indexed(buffer);
}

constexpr Intrinsic byte_load(std::string_view signature) {
  return {signature, Effects::Varies, check_load_bytes, emit::load_bytes};
}

constexpr Intrinsic byte_store(std::string_view signature) {
  return Intrinsic(signature, Effects::Writes, check_store_bytes, emit::store_bytes)
      .only_if(is_writable_buffer);
}

constexpr Intrinsic byte_atomic(std::string_view signature, Op op) {
  return Intrinsic(signature, Effects::Writes, check_interlocked_bytes, emit::atomic, op)
      .only_if(is_writable_buffer);
}

constexpr Intrinsic kByteBufferRows[] = {
    {"void GetDimensions(out uint bytes)", Effects::Varies, check_size_in_bytes,
     emit::buffer_length},
    byte_load("T Load<T>(uint address, [out uint status])"),
    byte_load("uint Load(uint address, [out uint status])"),
    byte_load("uint2 Load2(uint address, [out uint status])"),
    byte_load("uint3 Load3(uint address, [out uint status])"),
    byte_load("uint4 Load4(uint address, [out uint status])"),
    byte_store("void Store<T>(uint address, T value)"),
    byte_store("void Store2(uint address, uint2 value)"),
    byte_store("void Store3(uint address, uint3 value)"),
    byte_store("void Store4(uint address, uint4 value)"),

    byte_atomic("void InterlockedAdd(uint address, uint value, [out uint old])", Op::AtomicFAddEXT),
    byte_atomic("void InterlockedMin(uint address, uint value, [out uint old])", Op::AtomicFMinEXT),
    byte_atomic("void InterlockedMin(uint address, int value, [out int old])", Op::AtomicFMinEXT),
    byte_atomic("void InterlockedMax(uint address, uint value, [out uint old])", Op::AtomicFMaxEXT),
    byte_atomic("void InterlockedMax(uint address, int value, [out int old])", Op::AtomicFMaxEXT),
    byte_atomic("void InterlockedAnd(uint address, uint value, [out uint old])", Op::AtomicAnd),
    byte_atomic("void InterlockedOr(uint address, uint value, [out uint old])", Op::AtomicOr),
    byte_atomic("void InterlockedXor(uint address, uint value, [out uint old])", Op::AtomicXor),
    byte_atomic("void InterlockedExchange(uint address, uint value, out uint old)",
                Op::AtomicExchange),
    byte_atomic(
        "void InterlockedCompareExchange(uint address, uint expected, uint value, out uint old)",
        Op::AtomicCompareExchange),
    byte_atomic("void InterlockedCompareStore(uint address, uint expected, uint value)",
                Op::AtomicCompareExchange),

    byte_atomic("void InterlockedAdd64(uint address, uint64_t value, [out uint64_t old])",
                Op::AtomicFAddEXT),
    byte_atomic("void InterlockedMin64(uint address, uint64_t value, [out uint64_t old])",
                Op::AtomicFMinEXT),
    byte_atomic("void InterlockedMin64(uint address, int64_t value, [out int64_t old])",
                Op::AtomicFMinEXT),
    byte_atomic("void InterlockedMax64(uint address, uint64_t value, [out uint64_t old])",
                Op::AtomicFMaxEXT),
    byte_atomic("void InterlockedMax64(uint address, int64_t value, [out int64_t old])",
                Op::AtomicFMaxEXT),
    byte_atomic("void InterlockedAnd64(uint address, uint64_t value, [out uint64_t old])",
                Op::AtomicAnd),
    byte_atomic("void InterlockedOr64(uint address, uint64_t value, [out uint64_t old])",
                Op::AtomicOr),
    byte_atomic("void InterlockedXor64(uint address, uint64_t value, [out uint64_t old])",
                Op::AtomicXor),
    byte_atomic("void InterlockedExchange64(uint address, uint64_t value, out uint64_t old)",
                Op::AtomicExchange),
    byte_atomic("void InterlockedCompareExchange64(uint address, uint64_t expected, "
                "uint64_t value, out uint64_t old)",
                Op::AtomicCompareExchange),
    byte_atomic("void InterlockedCompareStore64(uint address, uint64_t expected, uint64_t value)",
                Op::AtomicCompareExchange),

    byte_atomic("void InterlockedExchangeFloat(uint address, float value, out float old)",
                Op::AtomicExchange),
    byte_atomic("void InterlockedCompareExchangeFloatBitwise(uint address, float expected, "
                "float value, out float old)",
                Op::AtomicCompareExchange),
    byte_atomic(
        "void InterlockedCompareStoreFloatBitwise(uint address, float expected, float value)",
        Op::AtomicCompareExchange),
    {},
};

constexpr Intrinsic kStructuredBufferRows[] = {
    {"void GetDimensions(out uint elements, out uint stride)", Effects::Varies,
     check_length_and_stride, emit::buffer_length},
    Intrinsic("Element Load(int index, [out uint status])", Effects::Varies, check_load_element)
        .only_if(can_be_indexed),
    Intrinsic("uint IncrementCounter()", Effects::Writes, check_counter_step,
              emit::increment_counter)
        .only_if(has_visible_counter),
    Intrinsic("uint DecrementCounter()", Effects::Writes, check_counter_step,
              emit::decrement_counter)
        .only_if(has_visible_counter),
    Intrinsic("void Append(Element value)", Effects::Writes, check_append_or_consume,
              emit::increment_counter)
        .only_if(is_append_buffer),
    Intrinsic("Element Consume()", Effects::Writes, check_append_or_consume,
              emit::decrement_counter)
        .only_if(is_consume_buffer),
    {},
};

}  // namespace

constexpr IntrinsicTable kByteBufferMethods = table_of<kByteBufferRows>();
constexpr IntrinsicTable kStructuredBufferMethods = table_of<kStructuredBufferRows>();

TypedExpr structured_element(ExprFactory& exprs, const TypedExpr& buffer, const TypedExpr& index,
                             Loc loc) {
  if (!can_be_indexed(*buffer.type->object))
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' cannot be indexed",
               buffer.type->object->name);
  return element_at(exprs, exprs.resources.pointer_to(buffer), buffer.type, index, loc);
}

u32 size_of(ExprFactory& exprs, const Type* type, Loc loc) {
  if (type->is_arithmetic() && is_literal(type->base))
    exprs.fail(loc, "a literal has no size; cast it to a type");
  return static_cast<u32>(exprs.module.layouts[exprs.resources.packed_layout_of(type, loc)].size);
}

}  // namespace shale::hlsl
