#include "front/hlsl/builtins/emit/bits.h"

namespace shale::hlsl::emit {
namespace {

using ir::TypeId;

constexpr TypeId kUint2 = ir::numeric_type(Scalar::U32, 2);

// Computes one scalar of the result from one scalar of each operand.
using ScalarFormula = Value (*)(Emitter& e, Values in);

Value by_scalars(Emitter& e, Values in, ScalarFormula formula) {
  const Type* type = e.type();
  ValueVector scalars;
  for (u32 i = 0; i < type->size(); ++i) {
    ValueVector parts;
    for (const Value operand : in)
      parts.push_back(e.element(operand, type, i / type->columns, i % type->columns));
    scalars.push_back(formula(e, parts));
  }
  return e.numbers(type, scalars);
}

// Vulkan has the instructions that count and find bits only for 32-bit integers. `other_widths`
// does the work for 16 and 64 bits.
Value scan_bits(Emitter& e, Values in, Op op, ScalarFormula other_widths) {
  if (bit_width(scalar_of(e.operand_type(0)->base)) != 32) return by_scalars(e, in, other_widths);
  return e.by_rows(e.type(), in,
                   [&](TypeId row, Values rows) { return e.bitcast(e.op(op, rows), row); });
}

Value word_of(Emitter& e, Value wide, u32 which) { return e.part(e.bitcast(wide, kUint2), which); }

Value zero_extended(Emitter& e, Value narrow) {
  return e.convert(e.bitcast(narrow, ir::numeric_type(Scalar::U16)), ir::kUint);
}

bool has_64_bits(const Emitter& e, Value value) {
  return bit_width(e.shape_of(value).scalar) == 64;
}

Value count_bits_of_other_width(Emitter& e, Values in) {
  if (!has_64_bits(e, in[0])) return e.op(Op::BitCount, {zero_extended(e, in[0])});
  return e.op(Op::IAdd, {e.op(Op::BitCount, {word_of(e, in[0], 0)}),
                         e.op(Op::BitCount, {word_of(e, in[0], 1)})});
}

Value reverse_bits_of_other_width(Emitter& e, Values in) {
  const TypeId type = e.type_of(in[0]);
  if (!has_64_bits(e, in[0])) {
    const Value reversed = e.op(Op::BitReverse, {zero_extended(e, in[0])});
    return e.convert(e.op(Op::ShiftRightLogical, {reversed, e.uint(16)}), type);
  }
  return e.bitcast(e.compose(kUint2, {e.op(Op::BitReverse, {word_of(e, in[0], 1)}),
                                      e.op(Op::BitReverse, {word_of(e, in[0], 0)})}),
                   type);
}

// For a word with no bit set, the Find instructions give all ones. Or-ing with 32 leaves that value
// unchanged, and any real position beats it in both an unsigned minimum and a signed maximum.
Value lowest_bit_of_other_width(Emitter& e, Values in) {
  if (!has_64_bits(e, in[0])) return e.op(Op::GlslFindILsb, {zero_extended(e, in[0])});
  const Value high =
      e.op(Op::BitwiseOr, {e.op(Op::GlslFindILsb, {word_of(e, in[0], 1)}), e.uint(32)});
  return e.op(Op::GlslUMin, {e.op(Op::GlslFindILsb, {word_of(e, in[0], 0)}), high});
}

Value highest_bit_of_other_width(Emitter& e, Values in) {
  const Scalar scalar = e.shape_of(in[0]).scalar;
  Value bits = in[0];
  // For a negative number, the answer is the position of its highest zero bit.
  if (is_signed(scalar))
    bits = e.op(Op::BitwiseXor,
                {bits, e.op(Op::ShiftRightArithmetic, {bits, e.uint(bit_width(scalar) - 1)})});
  if (!has_64_bits(e, bits)) return e.op(Op::GlslFindUMsb, {zero_extended(e, bits)});
  const Value high =
      e.op(Op::BitwiseOr, {e.op(Op::GlslFindUMsb, {word_of(e, bits, 1)}), e.uint(32)});
  return e.op(Op::GlslSMax, {e.op(Op::GlslFindUMsb, {word_of(e, bits, 0)}), high});
}

Value byte_of(Emitter& e, Value word, u32 which, bool with_sign = false) {
  return e.op(with_sign ? Op::BitFieldSExtract : Op::BitFieldUExtract,
              {word, e.uint(which * 8), e.uint(8)});
}

}  // namespace

Value reinterpret(Emitter& e, Values in) {
  return e.by_rows(e.type(), in, [&](TypeId row, Values rows) { return e.bitcast(rows[0], row); });
}

Value low_words(Emitter& emitter, Values operands) {
  return by_scalars(emitter, operands, [](Emitter& e, Values in) { return word_of(e, in[0], 0); });
}

Value high_words(Emitter& emitter, Values operands) {
  return by_scalars(emitter, operands, [](Emitter& e, Values in) { return word_of(e, in[0], 1); });
}

Value asdouble(Emitter& emitter, Values operands) {
  return by_scalars(emitter, operands, [](Emitter& e, Values in) {
    return e.bitcast(e.compose(kUint2, in), ir::numeric_type(Scalar::F64));
  });
}

Value f16tof32(Emitter& emitter, Values operands) {
  return by_scalars(emitter, operands, [](Emitter& e, Values in) {
    return e.part(e.op(Op::GlslUnpackHalf2x16, ir::numeric_type(Scalar::F32, 2), in), 0);
  });
}

Value f32tof16(Emitter& emitter, Values operands) {
  return by_scalars(emitter, operands, [](Emitter& e, Values in) {
    return e.op(Op::GlslPackHalf2x16, ir::kUint,
                {e.compose(ir::numeric_type(Scalar::F32, 2), {in[0], e.number(ir::kFloat, 0)})});
  });
}

Value countbits(Emitter& e, Values in) {
  return scan_bits(e, in, Op::BitCount, count_bits_of_other_width);
}

Value reversebits(Emitter& e, Values in) {
  return scan_bits(e, in, Op::BitReverse, reverse_bits_of_other_width);
}

Value firstbitlow(Emitter& e, Values in) {
  return scan_bits(e, in, Op::GlslFindILsb, lowest_bit_of_other_width);
}

Value firstbithigh(Emitter& e, Values in) {
  const bool has_sign = is_signed(scalar_of(e.operand_type(0)->base));
  return scan_bits(e, in, has_sign ? Op::GlslFindSMsb : Op::GlslFindUMsb,
                   highest_bit_of_other_width);
}

Value dot4add(Emitter& e, Values in) {
  const bool with_sign = e.type()->base == Base::Int;
  Value sum = in[2];
  for (u32 i = 0; i < 4; ++i)
    sum = e.op(
        Op::IAdd,
        {sum, e.op(Op::IMul, {byte_of(e, in[0], i, with_sign), byte_of(e, in[1], i, with_sign)})});
  return sum;
}

Value unpack_bytes(Emitter& e, Values in) {
  ValueVector bytes;
  for (u32 i = 0; i < 4; ++i)
    bytes.push_back(byte_of(e, in[0], i, is_signed(scalar_of(e.type()->base))));
  return e.convert(e.compose(ir::numeric_type(Scalar::U32, 4), bytes), e.expr.type);
}

Value pack_bytes(Emitter& e, Values in) {
  const double most = e.row().detail;
  const TypeId type = e.type_of(in[0]);
  const Value bytes =
      most == 0 ? in[0]
                : e.op(Op::GlslSClamp, {in[0], e.number(type, most - 255), e.number(type, most)});
  Value word = e.part(bytes, 0);
  for (u32 i = 1; i < 4; ++i)
    word = e.op(Op::BitFieldInsert, {word, e.part(bytes, i), e.uint(i * 8), e.uint(8)});
  return e.bitcast(word, ir::kUint);
}

// Slides the four reference bytes over the source, one byte at a time, and adds up the absolute
// differences at each of four positions. A reference byte of zero is masked out.
Value msad4(Emitter& e, Values in) {
  ValueVector totals;
  for (u32 window = 0; window < 4; ++window) {
    totals.push_back(e.part(in[2], window));
    for (u32 i = 0; i < 4; ++i) {
      const Value wanted = byte_of(e, in[0], i),
                  found = byte_of(e, e.part(in[1], (window + i) / 4), (window + i) % 4);
      const Value difference = e.op(Op::GlslSAbs, {e.op(Op::ISub, {wanted, found})});
      const Value zero = e.uint(0);
      totals.back() =
          e.op(Op::IAdd, {totals.back(), e.select(e.convert(wanted, ir::kBool), difference, zero)});
    }
  }
  return e.compose(e.expr.type, totals);
}

Value colour_to_bytes(Emitter& e, Values in) {
  const Value swapped = e.op(Op::VectorShuffle, {in[0], in[0], Value::literal(2), Value::literal(1),
                                                 Value::literal(0), Value::literal(3)});
  return e.convert(e.op(Op::VectorTimesScalar, {swapped, e.number(ir::kFloat, 255.001953)}),
                   e.expr.type);
}

// Each pair of uints is one 64-bit number, low word first.
Value add_uint64(Emitter& e, Values in) {
  const Value sums = e.op(Op::IAdd, in);
  ValueVector words;
  for (u32 i = 0; i < e.type()->size(); i += 2) {
    const Value low = e.part(sums, i),
                carry = e.op(Op::ULessThan, ir::kBool, {low, e.part(in[0], i)});
    words.push_back(low);
    words.push_back(e.op(Op::IAdd, {e.part(sums, i + 1), e.convert(carry, ir::kUint)}));
  }
  return e.compose(e.expr.type, words);
}

}  // namespace shale::hlsl::emit
