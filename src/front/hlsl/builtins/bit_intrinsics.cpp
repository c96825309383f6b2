// Intrinsics that count, reinterpret and pack bits.
#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {
namespace {

using ir::TypeId;
// Of one scalar of each operand.
using Formula = Value (*)(Emitter& e, Values in);

constexpr TypeId kPair = ir::numeric_type(Scalar::U32, 2);

TypedExpr by_scalars(const Call& call, TypedExprs operands, Base result, Formula formula) {
  const Type* type = call.context.types.with_base(operands[0].type, result);
  return call.context.expand(type, call.loc, operands, Does::Nothing, [=](Emitter& e, Values in) {
    ValueVector scalars;
    for (u32 i = 0; i < type->size(); ++i) {
      ValueVector parts;
      for (const Value operand : in)
        parts.push_back(e.element(operand, type, i / type->columns, i % type->columns));
      scalars.push_back(formula(e, parts));
    }
    return e.numbers(type, scalars);
  });
}

TypedExpr by_instruction(const Call& call, const TypedExpr& operand, Base result, Op op) {
  const Type* type = call.context.types.with_base(operand.type, result);
  return call.context.expand(type, call.loc, {operand}, Does::Nothing, [=](Emitter& e, Values in) {
    return e.by_rows(type, in, [&](TypeId row, Values rows) {
      if (op == Op::Bitcast) return e.bitcast(rows[0], row);
      return e.bitcast(e.op(op, rows), row);
    });
  });
}

TypedExpr as_base(const Call& call, size_t at, Base base) {
  const TypedExpr given = arithmetic(call.context, call.arguments[at], call.name);
  return convert(call.context, given, call.context.types.with_base(given.type, base));
}

TypedExpr split_double(const Call& call) {
  Context& context = call.context;
  const TypedExpr whole = context.share(as_base(call, 0, Base::Double));
  const TypedExpr low = by_scalars(call, {whole}, Base::Uint, [](Emitter& e, Values in) {
    return e.part(e.bitcast(in[0], kPair), 0);
  });
  const TypedExpr high = by_scalars(call, {whole}, Base::Uint, [](Emitter& e, Values in) {
    return e.part(e.bitcast(in[0], kPair), 1);
  });
  return context.then(
      whole, call.with_output(1, low, call.with_output(2, high, context.nothing(call.loc))));
}

TypedExpr reinterpret(const Call& call) {
  Context& context = call.context;
  if (call.arguments.size() == 3) return split_double(call);
  call.expect(1, 1);
  const Base to{static_cast<u8>(call.row->detail)};
  const u32 width = bit_width(scalar_of(to));
  TypedExpr given = arithmetic(context, call.arguments[0], call.name);
  const Base from = underlying(given.type->base);
  if (width == 16 && !context.options.native_16bit)
    context.fail(call.loc, "'{}' needs -enable-16bit-types", call.name);
  if (from == Base::Bool)
    context.fail(given.loc, "a bool has no bits for '{}' to keep; cast it first", call.name);
  if (is_literal(from))
    given = as_base(call, 0,
                    is_float(from) ? (width == 16 ? Base::Float16 : Base::Float)
                    : width == 16  ? Base::Int16
                                   : Base::Int);
  if (bit_width(scalar_of(given.type->base)) != width) {
    if (width == 16 || from > Base::Float16 || from == Base::Int64 || from == Base::Uint64)
      context.fail(call.loc, "'{}' takes numbers of {} bits, not '{}'", call.name, width,
                   name_of(given.type));
    given = as_base(call, 0,
                    is_float(from)        ? Base::Float
                    : from == Base::Int16 ? Base::Int
                                          : Base::Uint);
  }
  return by_instruction(call, given, to, Op::Bitcast);
}

TypedExpr join_double(const Call& call) {
  const TypedExprVector halves =
      unify(call, {as_base(call, 0, Base::Uint), as_base(call, 1, Base::Uint)}, Domain::Integer);
  return by_scalars(call, halves, Base::Double, [](Emitter& e, Values in) {
    return e.bitcast(e.compose(kPair, in), ir::numeric_type(Scalar::F64));
  });
}

TypedExpr from_half_bits(const Call& call) {
  return by_scalars(call, {as_base(call, 0, Base::Uint)}, Base::Float, [](Emitter& e, Values in) {
    return e.part(e.op(Op::GlslUnpackHalf2x16, ir::numeric_type(Scalar::F32, 2), in), 0);
  });
}

TypedExpr to_half_bits(const Call& call) {
  return by_scalars(call, {as_base(call, 0, Base::Float)}, Base::Uint, [](Emitter& e, Values in) {
    return e.op(Op::GlslPackHalf2x16, ir::kUint,
                {e.compose(ir::numeric_type(Scalar::F32, 2), {in[0], e.number(ir::kFloat, 0)})});
  });
}

// Vulkan has these instructions only for 32 bits.
Value half_of(Emitter& e, Value wide, u32 which) { return e.part(e.bitcast(wide, kPair), which); }
Value widened(Emitter& e, Value narrow) {
  return e.convert(e.bitcast(narrow, ir::numeric_type(Scalar::U16)), ir::kUint);
}
bool is_wide(const Emitter& e, Value value) { return bit_width(e.shape_of(value).scalar) == 64; }

Value count_bits(Emitter& e, Values in) {
  if (!is_wide(e, in[0])) return e.op(Op::BitCount, {widened(e, in[0])});
  return e.op(Op::IAdd, {e.op(Op::BitCount, {half_of(e, in[0], 0)}),
                         e.op(Op::BitCount, {half_of(e, in[0], 1)})});
}

Value reverse_bits(Emitter& e, Values in) {
  const TypeId type = e.type_of(in[0]);
  if (!is_wide(e, in[0]))
    return e.convert(
        e.op(Op::ShiftRightLogical, {e.op(Op::BitReverse, {widened(e, in[0])}), e.uint(16)}), type);
  return e.bitcast(e.compose(kPair, {e.op(Op::BitReverse, {half_of(e, in[0], 1)}),
                                     e.op(Op::BitReverse, {half_of(e, in[0], 0)})}),
                   type);
}

Value lowest_bit(Emitter& e, Values in) {
  if (!is_wide(e, in[0])) return e.op(Op::GlslFindILsb, {widened(e, in[0])});
  // No bit is all ones, which neither the or nor the minimum can mistake.
  const Value high =
      e.op(Op::BitwiseOr, {e.op(Op::GlslFindILsb, {half_of(e, in[0], 1)}), e.uint(32)});
  return e.op(Op::GlslUMin, {e.op(Op::GlslFindILsb, {half_of(e, in[0], 0)}), high});
}

Value highest_bit(Emitter& e, Values in) {
  const Scalar scalar = e.shape_of(in[0]).scalar;
  Value bits = in[0];
  if (is_signed(scalar))
    bits = e.op(Op::BitwiseXor,
                {bits, e.op(Op::ShiftRightArithmetic, {bits, e.uint(bit_width(scalar) - 1)})});
  if (!is_wide(e, bits)) return e.op(Op::GlslFindUMsb, {widened(e, bits)});
  const Value high =
      e.op(Op::BitwiseOr, {e.op(Op::GlslFindUMsb, {half_of(e, bits, 1)}), e.uint(32)});
  return e.op(Op::GlslSMax, {e.op(Op::GlslFindUMsb, {half_of(e, bits, 0)}), high});
}

template <Formula kOtherWidths>
TypedExpr scan(const Call& call) {
  TypedExpr given = unify(call, call.arguments, Domain::Number)[0];
  if (is_float(given.type->base))
    given = convert(call.context, given, call.context.types.with_base(given.type, Base::Int));
  const Scalar scalar = scalar_of(given.type->base);
  const Op op =
      call.row->op == Op::GlslFindUMsb && is_signed(scalar) ? Op::GlslFindSMsb : call.row->op;
  const Base result = op == Op::BitReverse ? given.type->base : Base::Uint;
  return bit_width(scalar) == 32 ? by_instruction(call, given, result, op)
                                 : by_scalars(call, {given}, result, kOtherWidths);
}

Value byte_of(Emitter& e, Value word, u32 which, bool with_sign = false) {
  return e.op(with_sign ? Op::BitFieldSExtract : Op::BitFieldUExtract,
              {word, e.uint(which * 8), e.uint(8)});
}

TypedExpr dot_of_bytes(const Call& call) {
  const bool with_sign = call.row->detail != 0;
  const Type* type = call.context.types.scalar(with_sign ? Base::Int : Base::Uint);
  return call.context.expand(
      type, call.loc, {call.as(0, Base::Uint), call.as(1, Base::Uint), call.as(2, type)},
      Does::Nothing, [=](Emitter& e, Values in) {
        Value sum = in[2];
        for (u32 i = 0; i < 4; ++i)
          sum = e.op(Op::IAdd, {sum, e.op(Op::IMul, {byte_of(e, in[0], i, with_sign),
                                                     byte_of(e, in[1], i, with_sign)})});
        return sum;
      });
}

TypedExpr unpack_bytes(const Call& call) {
  const Base base{static_cast<u8>(call.row->detail)};
  if (info(base).bits == 16 && !call.context.options.native_16bit)
    call.context.fail(call.loc, "'{}' needs -enable-16bit-types", call.name);
  const Type* type = call.context.types.vector(base, 4);
  return call.context.expand(
      type, call.loc, {call.as(0, Base::Uint)}, Does::Nothing, [=](Emitter& e, Values in) {
        ValueVector bytes;
        for (u32 i = 0; i < 4; ++i)
          bytes.push_back(byte_of(e, in[0], i, is_signed(scalar_of(base))));
        return e.convert(e.compose(ir::numeric_type(Scalar::U32, 4), bytes), type->ir);
      });
}

// `detail` is the greatest value, if it clamps.
TypedExpr pack_bytes(const Call& call) {
  const double most = call.row->detail;
  return call.context.expand(
      call.context.types.uint, call.loc, {call.as(0, Base::Int, 4)}, Does::Nothing,
      [=](Emitter& e, Values in) {
        const TypeId type = e.type_of(in[0]);
        const Value bytes =
            most == 0
                ? in[0]
                : e.op(Op::GlslSClamp, {in[0], e.number(type, most - 255), e.number(type, most)});
        Value word = e.part(bytes, 0);
        for (u32 i = 1; i < 4; ++i)
          word = e.op(Op::BitFieldInsert, {word, e.part(bytes, i), e.uint(i * 8), e.uint(8)});
        return e.bitcast(word, ir::kUint);
      });
}

// The sums of differences from four windows of bytes; a zero in the reference counts for nothing.
TypedExpr masked_differences(const Call& call) {
  const TypedExpr sums = call.as(2, Base::Uint, 4);
  return call.context.expand(
      sums.type, call.loc, {call.as(0, Base::Uint), call.as(1, Base::Uint, 2), sums}, Does::Nothing,
      [](Emitter& e, Values in) {
        ValueVector totals;
        for (u32 window = 0; window < 4; ++window) {
          totals.push_back(e.part(in[2], window));
          for (u32 i = 0; i < 4; ++i) {
            const Value wanted = byte_of(e, in[0], i),
                        found = byte_of(e, e.part(in[1], (window + i) / 4), (window + i) % 4);
            const Value difference = e.op(Op::GlslSAbs, {e.op(Op::ISub, {wanted, found})});
            totals.back() = e.op(Op::IAdd, {totals.back(), e.select(e.convert(wanted, ir::kBool),
                                                                    difference, e.uint(0))});
          }
        }
        return e.compose(e.expr.type, totals);
      });
}

TypedExpr colour_to_bytes(const Call& call) {
  return call.context.expand(
      call.context.types.vector(Base::Int, 4), call.loc, {call.as(0, Base::Float, 4)},
      Does::Nothing, [](Emitter& e, Values in) {
        const Value swapped =
            e.op(Op::VectorShuffle, {in[0], in[0], Value::literal(2), Value::literal(1),
                                     Value::literal(0), Value::literal(3)});
        return e.convert(e.op(Op::VectorTimesScalar, {swapped, e.number(ir::kFloat, 255.001953)}),
                         e.expr.type);
      });
}

// Two or one 64-bit sums, each held as a pair of uints.
TypedExpr add_pairs(const Call& call) {
  const u32 size = unify(call, call.arguments, Domain::Integer)[0].type->size();
  if (size != 2 && size != 4) call.context.fail(call.loc, "'AddUint64' takes uint2 or uint4");
  const TypedExpr a = call.as(0, Base::Uint, size);
  return call.context.expand(
      a.type, call.loc, {a, call.as(1, Base::Uint, size)}, Does::Nothing,
      [=](Emitter& e, Values in) {
        const Value sums = e.op(Op::IAdd, in);
        ValueVector words;
        for (u32 i = 0; i < size; i += 2) {
          const Value low = e.part(sums, i),
                      carry = e.op(Op::ULessThan, ir::kBool, {low, e.part(in[0], i)});
          words.append(
              Values({low, e.op(Op::IAdd, {e.part(sums, i + 1), e.convert(carry, ir::kUint)})}));
        }
        return e.compose(e.expr.type, words);
      });
}

constexpr Intrinsic kBitRows[] = {
    {"asfloat", 1, 1, reinterpret, Op::Nop, raw(Base::Float)},
    {"asint", 1, 1, reinterpret, Op::Nop, raw(Base::Int)},
    {"asuint", 1, 3, reinterpret, Op::Nop, raw(Base::Uint)},
    {"asfloat16", 1, 1, reinterpret, Op::Nop, raw(Base::Float16)},
    {"asint16", 1, 1, reinterpret, Op::Nop, raw(Base::Int16)},
    {"asuint16", 1, 1, reinterpret, Op::Nop, raw(Base::Uint16)},
    {"asdouble", 2, 2, join_double},
    {"f16tof32", 1, 1, from_half_bits},
    {"f32tof16", 1, 1, to_half_bits},
    {"countbits", 1, 1, scan<count_bits>, Op::BitCount},
    {"reversebits", 1, 1, scan<reverse_bits>, Op::BitReverse},
    {"firstbitlow", 1, 1, scan<lowest_bit>, Op::GlslFindILsb},
    {"firstbithigh", 1, 1, scan<highest_bit>, Op::GlslFindUMsb},
    {"dot4add_u8packed", 3, 3, dot_of_bytes},
    {"dot4add_i8packed", 3, 3, dot_of_bytes, Op::Nop, 1},
    {"unpack_s8s16", 1, 1, unpack_bytes, Op::Nop, raw(Base::Int16)},
    {"unpack_u8u16", 1, 1, unpack_bytes, Op::Nop, raw(Base::Uint16)},
    {"unpack_s8s32", 1, 1, unpack_bytes, Op::Nop, raw(Base::Int)},
    {"unpack_u8u32", 1, 1, unpack_bytes, Op::Nop, raw(Base::Uint)},
    {"pack_s8", 1, 1, pack_bytes},
    {"pack_u8", 1, 1, pack_bytes},
    {"pack_clamp_s8", 1, 1, pack_bytes, Op::Nop, 127},
    {"pack_clamp_u8", 1, 1, pack_bytes, Op::Nop, 255},
    {"msad4", 3, 3, masked_differences},
    {"D3DCOLORtoUBYTE4", 1, 1, colour_to_bytes},
    {"AddUint64", 2, 2, add_pairs},
};
constexpr NameTable kBitTable(kBitRows);

}  // namespace

const Intrinsic* find_bits(std::string_view name) { return kBitTable.find(name); }

}  // namespace shale::hlsl
