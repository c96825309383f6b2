// The methods of structured and byte address buffers.
#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {
namespace {

using ir::TypeId;

TypedExpr pointer_of(const Call& call, bool counter = false) {
  return call.context.resources.pointer_to(call.object, counter);
}

// Moves a value between words and its parts, which lie as tightly as their scalars allow.
class Words {
 public:
  Words(Emitter& emitter, Value buffer, Value address)
      : e_(emitter),
        buffer_(buffer),
        address_(address),
        first_(emitter.op(Op::ShiftRightLogical, {address, emitter.uint(2)})) {}

  // Stores `value`, or else loads.
  Value move(const Type* type, u32 offset, Value value = {}) {
    const ir::Layout& layout = e_.module.layouts[layout_of(
        e_.context, type->is_arithmetic() ? e_.context.types.scalar(type->base) : type,
        Packing::Tight, e_.expr.loc)];
    ValueVector parts;
    if (type->is_arithmetic()) {
      const bool by_row = e_.context.options.raw_matrices_by_row ||
                          (type->is(Kind::Matrix) && is_row_major(e_.context, type));
      for (u32 i = 0; i < type->size(); ++i) {
        const u32 row = i / type->columns, column = i % type->columns;
        const u32 at = offset + (by_row ? i : column * type->rows + row) * layout.alignment;
        value ? store(at, e_.element(value, type, row, column))
              : parts.push_back(load(at, scalar_of(type->base)));
      }
      return value ? value : e_.numbers(type, parts);
    }
    if (!type->is_aggregate())
      e_.context.fail(e_.expr.loc, "a byte address buffer cannot hold '{}'", name_of(type));
    const auto move_part = [&](const Type* part, u32 at) {
      parts.push_back(move(part, offset + at, value ? e_.part(value, parts.size()) : value));
    };
    for (u32 i = 0; type->is(Kind::Array) && i < type->length(); ++i)
      move_part(type->element, i * layout.stride);
    for (u32 i = 0; type->is(Kind::Struct) && i < type->record->fields.size(); ++i) {
      const Field& field = type->record->fields[i];
      if (field.member == parts.size()) move_part(field.type, layout.fields[field.member].offset);
    }
    return value ? value : e_.compose(type->ir, parts);
  }

 private:
  static constexpr TypeId kPair = ir::numeric_type(Scalar::U32, 2),
                          kShort = ir::numeric_type(Scalar::U16);

  Value word(Value index) { return e_.builder.access_chain(buffer_, {e_.uint(0), index}); }
  Value word_at(u32 offset) {
    return word(offset == 0 ? first_ : e_.op(Op::IAdd, {first_, e_.uint(offset / 4)}));
  }
  // The word that holds 16 bits, and how far up in it they are.
  std::pair<Value, Value> half_at(u32 offset) {
    const Value address = e_.op(Op::IAdd, {address_, e_.uint(offset)});
    return {
        word(e_.op(Op::ShiftRightLogical, {address, e_.uint(2)})),
        e_.op(Op::ShiftLeftLogical, {e_.op(Op::BitwiseAnd, {address, e_.uint(2)}), e_.uint(3)})};
  }

  Value load(u32 offset, Scalar scalar) {
    const TypeId type = ir::numeric_type(scalar);
    if (bit_width(scalar) == 64)
      return e_.bitcast(e_.compose(kPair, {e_.load(word_at(offset)), e_.load(word_at(offset + 4))}),
                        type);
    if (bit_width(scalar) != 16)
      return scalar == Scalar::Bool ? e_.convert(e_.load(word_at(offset)), type)
                                    : e_.bitcast(e_.load(word_at(offset)), type);
    const auto [pointer, shift] = half_at(offset);
    return e_.bitcast(e_.convert(e_.op(Op::ShiftRightLogical, {e_.load(pointer), shift}), kShort),
                      type);
  }

  void store(u32 offset, Value value) {
    const Scalar scalar = e_.shape_of(value).scalar;
    if (bit_width(scalar) == 64) {
      for (const u32 i : {0U, 1U})
        e_.store(word_at(offset + i * 4), {}, e_.part(e_.bitcast(value, kPair), i));
    } else if (bit_width(scalar) != 16) {
      e_.store(
          word_at(offset), {},
          scalar == Scalar::Bool ? e_.convert(value, ir::kUint) : e_.bitcast(value, ir::kUint));
    } else {
      // Another invocation may be storing the other half of the word.
      const auto [pointer, shift] = half_at(offset);
      const Value scope = e_.device_scope(),
                  bits = e_.convert(e_.bitcast(value, kShort), ir::kUint);
      e_.op(Op::AtomicAnd, ir::kUint,
            {pointer, scope, e_.uint(0),
             e_.op(Op::Not, {e_.op(Op::ShiftLeftLogical, {e_.uint(0xFFFF), shift})})});
      e_.op(Op::AtomicOr, ir::kUint,
            {pointer, scope, e_.uint(0), e_.op(Op::ShiftLeftLogical, {bits, shift})});
    }
  }

  Emitter& e_;
  Value buffer_, address_, first_;
};

TypedExpr with_status(const Call& call, const TypedExpr& loaded) {
  if (call.arguments.size() == 1) return loaded;
  return call.refused_if_reached(
      loaded.type,
      formatted("Vulkan gives no status for a load from '{}'", call.object.type->object->name));
}

const Type* moved_type(const Call& call, const Type* otherwise) {
  if (call.row->detail != 0) return call.context.types.vector(Base::Uint, call.row->detail);
  const Type* type = call.template_arguments.empty() ? otherwise : call.template_arguments[0];
  if (holds_object(type) || type->is_unsized() || leaf_count(type) > limits::kConstituents)
    call.context.fail(call.loc, "'{}' cannot move a '{}'", call.name, name_of(type));
  return type;
}

TypedExpr load_bytes(const Call& call) {
  const Type* type = moved_type(call, call.context.types.uint);
  return with_status(
      call, call.context.expand(
                type->plain, call.loc, {pointer_of(call), call.as(0, Base::Uint)}, Does::Vary,
                [=](Emitter& e, Values in) { return Words(e, in[0], in[1]).move(type, 0); }));
}

TypedExpr store_bytes(const Call& call) {
  const Type* type = moved_type(call, concrete(call.context, call.arguments[1]).type);
  return call.context.expand(
      call.context.types.void_type, call.loc,
      {pointer_of(call), call.as(0, Base::Uint), call.as(1, type)}, Does::Write,
      [=](Emitter& e, Values in) { return Words(e, in[0], in[1]).move(type, 0, in[2]), Value(); });
}

TypedExpr interlocked_word(const Call& call) {
  Context& context = call.context;
  const Base given = arithmetic(context, call.arguments[1], call.name).type->base;
  const bool compares_signed = is_signed(scalar_of(given)) && (call.row->op == Op::AtomicFMinEXT ||
                                                               call.row->op == Op::AtomicFMaxEXT);
  const bool is_wide = call.name.ends_with("64");
  const Base base = call.name.find("Float") != std::string_view::npos ? Base::Float
                    : is_wide         ? (compares_signed ? Base::Int64 : Base::Uint64)
                    : compares_signed ? Base::Int
                                      : Base::Uint;
  const TypedExpr pointer = context.expand(
      context.types.internal(TypeId::None), call.loc,
      {context.resources.pointer_to(call.object, is_wide), call.as(0, Base::Uint)}, Does::Vary,
      [=](Emitter& e, Values in) {
        return e.builder.access_chain(
            in[0], {e.uint(0), e.op(Op::ShiftRightLogical, {in[1], e.uint(is_wide ? 3 : 2)})});
      });
  return atomic_operation(call, pointer, context.types.scalar(base), 1);
}

TypedExpr buffer_dimensions(const Call& call) {
  Context& context = call.context;
  const Type* buffer = call.object.type;
  const TypedExpr length = context.expand(
      context.types.uint, call.loc, {pointer_of(call)}, Does::Vary, [](Emitter& e, Values in) {
        return e.op(Op::ArrayLength, ir::kUint, {in[0], Value::literal(0)});
      });
  if (buffer->is(ObjectKind::Bytes))
    return call.with_output(0,
                            binary(context, pp::TokenKind::Star, length, context.uint(4), call.loc),
                            context.nothing(call.loc));
  const ir::LayoutId elements = elements_layout_of(
      context, buffer->element, packing_for_storage(context.options.layout), call.loc);
  return call.with_output(0, length,
                          call.with_output(1, context.uint(context.module.layouts[elements].stride),
                                           context.nothing(call.loc)));
}

TypedExpr element_at(Context& context, const TypedExpr& pointer, const Type* buffer,
                     const TypedExpr& index, Loc loc) {
  const Access access = buffer->object->has(trait::kWritable) ? Access::Writable : Access::ReadOnly;
  const Type* any = context.types.internal(TypeId::None);
  const TypedExpr chain =
      context.expand(any, loc, {pointer, index}, Does::Vary, [](Emitter& e, Values in) {
        return e.builder.access_chain(in[0], {e.uint(0), in[1]});
      });
  return dereference(context, chain, buffer->element, access);
}

TypedExpr load_element(const Call& call) {
  return with_status(call, element_at(call.context, pointer_of(call), call.object.type,
                                      call.as(0, Base::Int), call.loc));
}

// Gives the index of the element that was added or taken.
TypedExpr step_counter(const Call& call, const TypedExpr& counter, bool up) {
  return call.context.expand(
      call.context.types.uint, call.loc, {counter}, Does::Write, [=](Emitter& e, Values in) {
        const Value step = e.module.int32(up ? 1 : -1);
        const Value old =
            e.op(Op::AtomicIAdd, ir::kInt,
                 {e.builder.access_chain(in[0], {e.uint(0)}), e.device_scope(), e.uint(0), step});
        return e.bitcast(up ? old : e.op(Op::IAdd, {old, step}), ir::kUint);
      });
}

TypedExpr count(const Call& call) {
  return step_counter(call, pointer_of(call, true), call.row->detail != 0);
}

TypedExpr append_or_consume(const Call& call) {
  Context& context = call.context;
  const bool appends = !call.arguments.empty();
  const TypedExpr buffer = call.object.node->has(tree::expr_flag::kHasEffects)
                               ? context.share(call.object)
                               : call.object;
  const TypedExpr pointer = context.resources.pointer_to(buffer);
  const TypedExpr index = step_counter(call, context.resources.pointer_to(buffer, true), appends);
  const TypedExpr element = element_at(context, pointer, buffer.type, index, call.loc);
  if (!appends) return element;
  const TypedExpr stored =
      context.then(assign(context, element, call.arguments[0]), context.nothing(call.loc));
  return buffer.node == call.object.node ? stored : context.then(buffer, stored);
}

constexpr Intrinsic kByteRows[] = {
    {"GetDimensions", 1, 1, buffer_dimensions},
    {"Load", 1, 2, load_bytes},
    {"Load2", 1, 2, load_bytes, Op::Nop, 2},
    {"Load3", 1, 2, load_bytes, Op::Nop, 3},
    {"Load4", 1, 2, load_bytes, Op::Nop, 4},
    {"Store", 2, 2, store_bytes, Op::Store},
    {"Store2", 2, 2, store_bytes, Op::Store, 2},
    {"Store3", 2, 2, store_bytes, Op::Store, 3},
    {"Store4", 2, 2, store_bytes, Op::Store, 4},
    {"InterlockedAdd", 2, 3, interlocked_word, Op::AtomicFAddEXT},
    {"InterlockedMin", 2, 3, interlocked_word, Op::AtomicFMinEXT},
    {"InterlockedMax", 2, 3, interlocked_word, Op::AtomicFMaxEXT},
    {"InterlockedAnd", 2, 3, interlocked_word, Op::AtomicAnd},
    {"InterlockedOr", 2, 3, interlocked_word, Op::AtomicOr},
    {"InterlockedXor", 2, 3, interlocked_word, Op::AtomicXor},
    {"InterlockedExchange", 3, 3, interlocked_word, Op::AtomicExchange},
    {"InterlockedExchangeFloat", 3, 3, interlocked_word, Op::AtomicExchange},
    {"InterlockedCompareExchange", 4, 4, interlocked_word, Op::AtomicCompareExchange},
    {"InterlockedCompareStore", 3, 3, interlocked_word, Op::AtomicCompareExchange},
    {"InterlockedAdd64", 2, 3, interlocked_word, Op::AtomicFAddEXT},
    {"InterlockedMin64", 2, 3, interlocked_word, Op::AtomicFMinEXT},
    {"InterlockedMax64", 2, 3, interlocked_word, Op::AtomicFMaxEXT},
    {"InterlockedAnd64", 2, 3, interlocked_word, Op::AtomicAnd},
    {"InterlockedOr64", 2, 3, interlocked_word, Op::AtomicOr},
    {"InterlockedXor64", 2, 3, interlocked_word, Op::AtomicXor},
    {"InterlockedExchange64", 3, 3, interlocked_word, Op::AtomicExchange},
    {"InterlockedCompareExchange64", 4, 4, interlocked_word, Op::AtomicCompareExchange},
    {"InterlockedCompareStore64", 3, 3, interlocked_word, Op::AtomicCompareExchange},
    {"InterlockedCompareExchangeFloatBitwise", 4, 4, interlocked_word, Op::AtomicCompareExchange},
    {"InterlockedCompareStoreFloatBitwise", 3, 3, interlocked_word, Op::AtomicCompareExchange},
};
constexpr NameTable kByteTable(kByteRows);

constexpr Intrinsic kDimensions{"GetDimensions", 2, 2, buffer_dimensions},
    kLoad{"Load", 1, 2, load_element}, kIncrement{"IncrementCounter", 0, 0, count, Op::Nop, 1},
    kDecrement{"DecrementCounter", 0, 0, count}, kAppend{"Append", 1, 1, append_or_consume},
    kConsume{"Consume", 0, 0, append_or_consume};

}  // namespace

const Intrinsic* find_buffer_method(const ObjectInfo& object, std::string_view name) {
  const bool is_writable = object.has(trait::kWritable),
             is_queue = object.has(trait::kAppends | trait::kConsumes);
  if (object.kind == ObjectKind::Bytes) {
    const Intrinsic* found = kByteTable.find(name);
    return found != nullptr && (is_writable || found->op == Op::Nop) ? found : nullptr;
  }
  const std::pair<const Intrinsic*, bool> methods[] = {{&kDimensions, true},
                                                       {&kLoad, !is_queue},
                                                       {&kIncrement, is_writable && !is_queue},
                                                       {&kDecrement, is_writable && !is_queue},
                                                       {&kAppend, object.has(trait::kAppends)},
                                                       {&kConsume, object.has(trait::kConsumes)}};
  for (const auto& [method, is_offered] : methods) {
    if (is_offered && method->name == name) return method;
  }
  return nullptr;
}

TypedExpr structured_element(Context& context, const TypedExpr& buffer, const TypedExpr& index,
                             Loc loc) {
  if (buffer.type->object->has(trait::kAppends | trait::kConsumes))
    context.fail(loc, "'{}' cannot be indexed", buffer.type->object->name);
  return element_at(context, context.resources.pointer_to(buffer), buffer.type, index, loc);
}

u32 size_of(Context& context, const Type* type, Loc loc) {
  if (type->is_arithmetic() && is_literal(type->base))
    context.fail(loc, "a literal has no size; cast it to a type");
  return static_cast<u32>(
      context.module.layouts[layout_of(context, type, Packing::Tight, loc)].size);
}

}  // namespace shale::hlsl
