#include "front/hlsl/builtins/emit/memory.h"

#include <utility>

#include "front/hlsl/interface/source_types.h"

namespace shale::hlsl::emit {
namespace {

using ir::LayoutId;
using ir::TypeId;

// A byte address buffer is an array of uints in SPIR-V. This class loads and stores a value of any
// type there, one scalar at a time. Each scalar is aligned to its own size, with no other padding.
class WordAccess {
 public:
  WordAccess(Emitter& emitter, Value buffer, Value address)
      : e_(emitter),
        buffer_(buffer),
        address_(address),
        first_word_(emitter.op(Op::ShiftRightLogical, {address, emitter.uint(2)})) {}

  // Stores `value` at `offset` bytes past the address. If `value` is empty, loads from there
  // instead.
  Value transfer(const Type* type, LayoutId layout_id, u32 offset, Value value) {
    if (type->is_arithmetic()) return transfer_numbers(type, offset, value);
    const ir::Layout& layout = e_.module.layouts[layout_id];
    ValueVector parts;
    const auto transfer_part = [&](const Type* part, LayoutId inner, u32 at) {
      parts.push_back(
          transfer(part, inner, offset + at, value ? e_.part(value, parts.size()) : value));
    };
    if (type->is(Kind::Array)) {
      for (u32 i = 0; i < type->length(); ++i)
        transfer_part(type->element, layout.element, i * layout.stride);
    } else {
      for (const Field& field : type->record->fields) {
        // Bit-fields that share a member are transferred once, as that whole member.
        if (field.member != parts.size()) continue;
        const ir::Layout::Field& member = layout.fields[field.member];
        transfer_part(field.type, member.layout, member.offset);
      }
    }
    return value ? value : e_.compose(type->ir, parts);
  }

 private:
  static constexpr TypeId kTwoWords = ir::numeric_type(Scalar::U32, 2),
                          kHalfword = ir::numeric_type(Scalar::U16);

  Value transfer_numbers(const Type* type, u32 offset, Value value) {
    const Scalar scalar = scalar_of(type->base);
    const u32 bytes = scalar == Scalar::Bool ? 4 : bit_width(scalar) / 8;
    const bool by_row = e_.options.raw_matrices_by_row ||
                        (type->is(Kind::Matrix) && is_row_major(e_.options, type));
    ValueVector scalars;
    for (u32 i = 0; i < type->size(); ++i) {
      const u32 row = i / type->columns, column = i % type->columns;
      const u32 at = offset + (by_row ? i : column * type->rows + row) * bytes;
      if (value) {
        store(at, e_.element(value, type, row, column));
      } else {
        scalars.push_back(load(at, scalar));
      }
    }
    return value ? value : e_.numbers(type, scalars);
  }

  Value word(Value index) { return e_.builder.access_chain(buffer_, {e_.uint(0), index}); }
  Value word_at(u32 offset) {
    return word(offset == 0 ? first_word_ : e_.op(Op::IAdd, {first_word_, e_.uint(offset / 4)}));
  }
  // A pointer to the word that holds the 16 bits at `offset`, and their shift within that word.
  std::pair<Value, Value> halfword_at(u32 offset) {
    const Value address = e_.op(Op::IAdd, {address_, e_.uint(offset)});
    return {
        word(e_.op(Op::ShiftRightLogical, {address, e_.uint(2)})),
        e_.op(Op::ShiftLeftLogical, {e_.op(Op::BitwiseAnd, {address, e_.uint(2)}), e_.uint(3)})};
  }

  Value load(u32 offset, Scalar scalar) {
    const TypeId type = ir::numeric_type(scalar);
    if (bit_width(scalar) == 64)
      return e_.bitcast(
          e_.compose(kTwoWords, {e_.load(word_at(offset)), e_.load(word_at(offset + 4))}), type);
    if (bit_width(scalar) != 16)
      return scalar == Scalar::Bool ? e_.convert(e_.load(word_at(offset)), type)
                                    : e_.bitcast(e_.load(word_at(offset)), type);
    const auto [pointer, shift] = halfword_at(offset);
    return e_.bitcast(
        e_.convert(e_.op(Op::ShiftRightLogical, {e_.load(pointer), shift}), kHalfword), type);
  }

  void store(u32 offset, Value value) {
    const Scalar scalar = e_.shape_of(value).scalar;
    if (bit_width(scalar) == 64) {
      for (const u32 i : {0U, 1U}) {
        const Value bits = e_.part(e_.bitcast(value, kTwoWords), i);
        e_.store(word_at(offset + i * 4), {}, bits);
      }
    } else if (bit_width(scalar) != 16) {
      const Value bits =
          scalar == Scalar::Bool ? e_.convert(value, ir::kUint) : e_.bitcast(value, ir::kUint);
      e_.store(word_at(offset), {}, bits);
    } else {
      // Atomic, because another invocation may be storing the other half of the word.
      const auto [pointer, shift] = halfword_at(offset);
      const Value scope = e_.device_scope(),
                  bits = e_.convert(e_.bitcast(value, kHalfword), ir::kUint);
      e_.op(Op::AtomicAnd, ir::kUint,
            {pointer, scope, e_.uint(0),
             e_.op(Op::Not, {e_.op(Op::ShiftLeftLogical, {e_.uint(0xFFFF), shift})})});
      e_.op(Op::AtomicOr, ir::kUint,
            {pointer, scope, e_.uint(0), e_.op(Op::ShiftLeftLogical, {bits, shift})});
    }
  }

  Emitter& e_;
  Value buffer_, address_, first_word_;
};

// Returns the counter's old value.
Value add_to_counter(Emitter& e, Value counter, Value step) {
  return e.op(Op::AtomicIAdd, ir::kInt,
              {e.builder.access_chain(counter, {e.uint(0)}), e.device_scope(), e.uint(0), step});
}

}  // namespace

Value load_bytes(Emitter& e, Values in) {
  const auto& moved = e.data<PackedValue>();
  return WordAccess(e, in[0], in[1]).transfer(moved.type, moved.layout, 0, {});
}

Value store_bytes(Emitter& e, Values in) {
  const auto& moved = e.data<PackedValue>();
  WordAccess(e, in[0], in[1]).transfer(moved.type, moved.layout, 0, in[2]);
  return {};
}

Value pointer_to_word(Emitter& e, Values in) {
  return e.builder.access_chain(
      in[0], {e.uint(0), e.op(Op::ShiftRightLogical, {in[1], e.uint(e.data<u32>())})});
}

Value pointer_to_element(Emitter& e, Values in) {
  return e.builder.access_chain(in[0], {e.uint(0), in[1]});
}

Value buffer_length(Emitter& e, Values in) {
  return e.op(Op::ArrayLength, ir::kUint, {in[0], Value::literal(0)});
}

Value increment_counter(Emitter& e, Values in) {
  return e.bitcast(add_to_counter(e, in[0], e.module.int32(1)), ir::kUint);
}

Value decrement_counter(Emitter& e, Values in) {
  const Value step = e.module.int32(-1);
  return e.bitcast(e.op(Op::IAdd, {add_to_counter(e, in[0], step), step}), ir::kUint);
}

// The memory may be a uint of a byte address buffer while the operands are ints or floats.
Value atomic(Emitter& e, Values in) {
  const ir::Type pointer = e.shape_of(in[0]);
  // Until its function is inlined, a parameter might point to groupshared or to device memory. The
  // device scope is correct for both.
  const Value scope = pointer.storage() == spv::StorageClass::Workgroup
                          ? e.uint(raw(spv::Scope::Workgroup))
                          : e.device_scope();
  ValueVector operands{in[0], scope, e.uint(0)};
  if (in.size() == 3) operands.append(Values({e.uint(0), e.bitcast(in[2], pointer.element)}));
  operands.push_back(e.bitcast(in[1], pointer.element));
  const Op op = instruction_for(e.row().op, scalar_of(e.type()->base));
  return e.bitcast(e.op(op, pointer.element, operands), e.expr.type);
}

Value pointer_to_texel(Emitter& e, Values in) {
  return e.op(Op::ImageTexelPointer, e.expr.type,
              {in[0], in[1], in.size() > 2 ? in[2] : e.uint(0)});
}

Value barrier(Emitter& e, Values) {
  const auto& kind = e.data<Barrier>();
  const Value group = e.uint(raw(spv::Scope::Workgroup));
  const Value scope = kind.is_device_wide ? e.device_scope() : group;
  const Value semantics = e.barrier_semantics(kind.memory);
  if (kind.waits_for_group) {
    e.effect(Op::ControlBarrier, {group, scope, semantics});
  } else {
    e.effect(Op::MemoryBarrier, {scope, semantics});
  }
  return {};
}

}  // namespace shale::hlsl::emit
