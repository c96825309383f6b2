#include "front/hlsl/builtins/emit/arithmetic.h"

#include <numbers>

namespace shale::hlsl::emit {
namespace {

using ir::TypeId;

Scalar scalar_in(const Emitter& e, Value value) { return e.shape_of(value).scalar; }

Value add(Emitter& e, Value a, Value b) {
  return e.op(instruction_for(Op::FAdd, scalar_in(e, a)), {a, b});
}

Value times(Emitter& e, Value a, Value b) {
  return e.op(instruction_for(Op::FMul, scalar_in(e, a)), {a, b});
}

}  // namespace

Value instruction(Emitter& e, TypeId type, Values in) { return e.op(e.data<Op>(), type, in); }

// In Direct3D, clamping a NaN gives the lower bound. NClamp guarantees that, and FClamp does not.
Value clamp(Emitter& e, TypeId, Values in) {
  const Scalar scalar = scalar_in(e, in[0]);
  if (is_float(scalar)) return e.op(e.options.finite_math ? Op::GlslFClamp : Op::GlslNClamp, in);
  return e.op(is_signed(scalar) ? Op::GlslSClamp : Op::GlslUClamp, in);
}

Value saturate(Emitter& e, TypeId type, Values in) {
  return clamp(e, type, {in[0], e.number(type, 0), e.number(type, 1)});
}

// Expanded by hand, because SPIR-V's SmoothStep is undefined unless the first edge is below the
// second. HLSL allows either order.
Value smoothstep(Emitter& e, TypeId type, Values in) {
  const Value t = saturate(
      e, type, {e.op(Op::FDiv, {e.op(Op::FSub, {in[2], in[0]}), e.op(Op::FSub, {in[1], in[0]})})});
  const Value rest = e.op(Op::FSub, {e.number(type, 3), e.op(Op::FMul, {t, e.number(type, 2)})});
  return e.op(Op::FMul, {t, e.op(Op::FMul, {t, rest})});
}

Value mad(Emitter& e, TypeId, Values in) {
  return is_float(scalar_in(e, in[0])) && !e.options.all_precise
             ? e.op(Op::GlslFma, in)
             : add(e, times(e, in[0], in[1]), in[2]);
}

// DXC turns pow(x, 2) into x * x, and shaders rely on that for a negative x.
Value pow(Emitter& e, TypeId type, Values in) {
  return in[1] == e.number(type, 2) ? times(e, in[0], in[0]) : e.op(Op::GlslPow, in);
}

Value rcp(Emitter& e, TypeId type, Values in) { return e.op(Op::FDiv, {e.number(type, 1), in[0]}); }

Value log10(Emitter& e, TypeId type, Values in) {
  const Value factor = e.number(type, std::numbers::ln2 / std::numbers::ln10);
  return times(e, e.op(Op::GlslLog2, in), factor);
}

Value ldexp(Emitter& e, TypeId, Values in) { return times(e, in[0], e.op(Op::GlslExp2, {in[1]})); }

Value sign(Emitter& e, TypeId type, Values in) {
  const Scalar scalar = scalar_in(e, in[0]);
  if (!is_float(scalar) && !is_signed(scalar))
    return e.convert(e.convert(in[0], e.like(in[0], Scalar::Bool)), type);
  return e.convert(e.op(is_float(scalar) ? Op::GlslFSign : Op::GlslSSign, in), type);
}

Value is_nan(Emitter& e, TypeId type, Values in) { return e.op(Op::IsNan, type, in); }

Value is_infinite(Emitter& e, TypeId type, Values in) { return e.op(Op::IsInf, type, in); }

Value is_finite(Emitter& e, TypeId type, Values in) {
  return e.op(Op::LogicalNot,
              {e.op(Op::LogicalOr, {is_nan(e, type, in), is_infinite(e, type, in)})});
}

// A float is normal if its exponent bits are neither all zeros nor all ones.
Value is_normal(Emitter& e, TypeId type, Values in) {
  const bool is_half = scalar_in(e, in[0]) == Scalar::F16;
  const TypeId bits = e.like(in[0], is_half ? Scalar::U16 : Scalar::U32);
  const Value mask = e.number(bits, is_half ? 0x7C00 : 0x7F800000);
  const Value exponent = e.op(Op::BitwiseAnd, {e.bitcast(in[0], bits), mask});
  return e.op(Op::LogicalAnd, {e.op(Op::INotEqual, type, {exponent, e.number(bits, 0)}),
                               e.op(Op::INotEqual, type, {exponent, mask})});
}

Value modf_fraction(Emitter& e, TypeId, Values in) {
  return e.part(e.op(Op::GlslModfStruct, e.data<TypeId>(), in), 0);
}

Value frexp_mantissa(Emitter& e, TypeId, Values in) {
  return e.part(e.op(Op::GlslFrexpStruct, e.data<TypeId>(), in), 0);
}

Value frexp_exponent(Emitter& e, TypeId type, Values in) {
  return e.convert(e.part(e.op(Op::GlslFrexpStruct, e.data<TypeId>(), in), 1), type);
}

Value dot(Emitter& e, TypeId type, Values in) {
  const u32 size = e.shape_of(in[0]).count;
  if (size > 1 && is_float(scalar_in(e, in[0]))) return e.op(Op::Dot, type, in);
  const Value products = times(e, in[0], in[1]);
  Value sum = e.component(products, 0);
  for (u32 i = 1; i < size; ++i) sum = add(e, sum, e.part(products, i));
  return sum;
}

Value dot2add(Emitter& e, TypeId type, Values in) {
  constexpr TypeId kFloat2 = ir::numeric_type(Scalar::F32, 2);
  return add(e, e.op(Op::Dot, type, {e.convert(in[0], kFloat2), e.convert(in[1], kFloat2)}), in[2]);
}

Value dst(Emitter& e, TypeId type, Values in) {
  const Value b = e.part(in[1], 1);
  const Value y = times(e, e.part(in[0], 1), b);
  return e.compose(type, {e.number(e.type_of(y), 1), y, e.part(in[0], 2), e.part(in[1], 3)});
}

Value lit(Emitter& e, TypeId type, Values in) {
  const Value zero = e.number(e.type_of(in[0]), 0), one = e.number(e.type_of(in[0]), 1);
  const Value faces_away = e.op(Op::FOrdLessThan, ir::kBool, {in[0], zero});
  const Value has_no_highlight =
      e.op(Op::LogicalOr, {faces_away, e.op(Op::FOrdLessThan, ir::kBool, {in[1], zero})});
  return e.compose(type,
                   {one, e.select(faces_away, zero, in[0]),
                    e.select(has_no_highlight, zero, e.op(Op::GlslPow, {in[1], in[2]})), one});
}

Value all_or_any(Emitter& e, Values in) {
  const Op op = e.row().op;
  const Type* type = e.operand_type(0);
  if (!type->has_rows()) return type->size() == 1 ? in[0] : e.op(op, ir::kBool, in);
  ValueVector rows;
  for (u32 i = 0; i < type->rows; ++i) rows.push_back(e.op(op, ir::kBool, {e.part(in[0], i)}));
  return e.op(op, ir::kBool, {e.compose(ir::numeric_type(Scalar::Bool, type->rows), rows)});
}

Value transpose(Emitter& e, Values in) {
  const Type* to = e.type();
  ValueVector scalars;
  for (u32 i = 0; i < to->size(); ++i)
    scalars.push_back(e.element(in[0], e.operand_type(0), i % to->columns, i / to->columns));
  return e.numbers(to, scalars);
}

Value matrix_product(Emitter& e, Values in) {
  const Type *left = e.operand_type(0), *right = e.operand_type(1);
  const u32 rows = left->rows, columns = right->is(Kind::Vector) ? 1 : right->columns;
  e.relaxed = is_min_precision(left->base);
  // The IR holds each matrix transposed, so the operands are swapped.
  if (is_float(left->base) && (left->has_rows() || right->has_rows()))
    return e.op(rows == 1      ? Op::MatrixTimesVector
                : columns == 1 ? Op::VectorTimesMatrix
                               : Op::MatrixTimesMatrix,
                e.expr.type, {in[1], in[0]});
  ValueVector scalars;
  for (u32 i = 0; i < rows * columns; ++i) {
    Value sum;
    for (u32 k = 0; k < left->columns; ++k) {
      const Value b = e.element(in[1], right, k, i % columns);
      const Value product = times(e, e.element(in[0], left, i / columns, k), b);
      sum = k == 0 ? product : add(e, sum, product);
    }
    scalars.push_back(sum);
  }
  return e.numbers(e.type(), scalars);
}

}  // namespace shale::hlsl::emit
