#include <numbers>

#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {
namespace {

using ir::TypeId;
// Makes a scalar, a vector or a row of the result.
using Formula = Value (*)(Emitter& e, TypeId type, Values in);

TypedExpr by_formula(const Call& call, TypedExprs operands, const Type* type, Formula formula) {
  return call.context.expand(type, call.loc, operands, Does::Nothing, [=](Emitter& e, Values in) {
    return e.by_rows(type, in, [&](TypeId row, Values rows) { return formula(e, row, rows); });
  });
}

TypedExpr by_instruction(const Call& call, TypedExprs operands, const Type* type, Op op) {
  if (!type->has_rows()) return call.context.operation(op, type, call.loc, operands);
  return call.context.expand(
      type, call.loc, operands, traits(op).effect == Effect::Pure ? Does::Nothing : Does::Vary,
      [=](Emitter& e, Values in) {
        return e.by_rows(type, in, [&](TypeId row, Values rows) { return e.op(op, row, rows); });
      });
}

// A function of literals is one itself, so that it does not widen the halves that it meets.
TypedExpr keeping_literal(const Call& call, const TypedExpr& result) {
  const auto is_plain = [](const TypedExpr& term) { return is_literal(term.type->base); };
  if (!Context::is_constant(result) || !result.type->is(Kind::Scalar) ||
      !std::ranges::all_of(call.arguments, is_plain))
    return result;
  return cast(call.context, result,
              call.context.types.scalar(is_float(result.type->base) ? Base::LiteralFloat
                                                                    : Base::LiteralInt),
              call.loc);
}

template <Domain kDomain>
TypedExpr same(const Call& call) {
  const TypedExprVector in = unify(call, call.arguments, kDomain);
  Op op = call.row->op;
  if (call.context.options.finite_math)
    op = op == Op::GlslNMin ? Op::GlslFMin : op == Op::GlslNMax ? Op::GlslFMax : op;
  op = for_base(op, in[0].type->base);
  return op == Op::CopyObject ? in[0]
                              : keeping_literal(call, by_instruction(call, in, in[0].type, op));
}
constexpr auto floats = same<Domain::Float>, numbers = same<Domain::Number>;

template <Domain kDomain, Formula kFormula>
TypedExpr formula(const Call& call) {
  const TypedExprVector in = unify(call, call.arguments, kDomain);
  return keeping_literal(call, by_formula(call, in, in[0].type, kFormula));
}

template <Domain kDomain, Formula kFormula, Base kResult>
TypedExpr formula_giving(const Call& call) {
  const TypedExprVector in = unify(call, call.arguments, kDomain);
  return by_formula(call, in, call.context.types.with_base(in[0].type, kResult), kFormula);
}

Base base_of(const Emitter& e, Value value) {
  const Scalar scalar = e.shape_of(value).scalar;
  return is_float(scalar) ? Base::Float : is_signed(scalar) ? Base::Int : Base::Uint;
}
Value add(Emitter& e, Value a, Value b) { return e.op(for_base(Op::FAdd, base_of(e, a)), {a, b}); }
Value times(Emitter& e, Value a, Value b) {
  return e.op(for_base(Op::FMul, base_of(e, a)), {a, b});
}

// In Direct3D a NaN gives the lower bound.
Value clamp(Emitter& e, TypeId, Values in) {
  const Base base = base_of(e, in[0]);
  if (is_float(base))
    return e.op(e.context.options.finite_math ? Op::GlslFClamp : Op::GlslNClamp, in);
  return e.op(base == Base::Int ? Op::GlslSClamp : Op::GlslUClamp, in);
}
Value saturate(Emitter& e, TypeId type, Values in) {
  return clamp(e, type, {in[0], e.number(type, 0), e.number(type, 1)});
}

// GLSL's is undefined unless the first edge is below the second. HLSL's never is.
Value smooth_step(Emitter& e, TypeId type, Values in) {
  const Value t = saturate(
      e, type, {e.op(Op::FDiv, {e.op(Op::FSub, {in[2], in[0]}), e.op(Op::FSub, {in[1], in[0]})})});
  const Value rest = e.op(Op::FSub, {e.number(type, 3), e.op(Op::FMul, {t, e.number(type, 2)})});
  return e.op(Op::FMul, {t, e.op(Op::FMul, {t, rest})});
}
Value mad(Emitter& e, TypeId, Values in) {
  return is_float(base_of(e, in[0])) && !e.context.options.all_precise
             ? e.op(Op::GlslFma, in)
             : add(e, times(e, in[0], in[1]), in[2]);
}
// DXC makes a square a product, so shaders count on it for a negative base.
Value power(Emitter& e, TypeId type, Values in) {
  return in[1] == e.number(type, 2) ? times(e, in[0], in[0]) : e.op(Op::GlslPow, in);
}
Value reciprocal(Emitter& e, TypeId type, Values in) {
  return e.op(Op::FDiv, {e.number(type, 1), in[0]});
}
Value log10(Emitter& e, TypeId type, Values in) {
  return times(e, e.op(Op::GlslLog2, in), e.number(type, std::numbers::ln2 / std::numbers::ln10));
}
Value ldexp(Emitter& e, TypeId, Values in) { return times(e, in[0], e.op(Op::GlslExp2, {in[1]})); }
Value sign(Emitter& e, TypeId type, Values in) {
  const Base base = base_of(e, in[0]);
  if (base == Base::Uint) return e.convert(e.convert(in[0], e.like(in[0], Scalar::Bool)), type);
  return e.convert(e.op(is_float(base) ? Op::GlslFSign : Op::GlslSSign, in), type);
}
Value is_nan(Emitter& e, TypeId type, Values in) { return e.op(Op::IsNan, type, in); }
Value is_infinite(Emitter& e, TypeId type, Values in) { return e.op(Op::IsInf, type, in); }
Value is_finite(Emitter& e, TypeId type, Values in) {
  return e.op(Op::LogicalNot,
              {e.op(Op::LogicalOr, {is_nan(e, type, in), is_infinite(e, type, in)})});
}
Value is_normal(Emitter& e, TypeId type, Values in) {
  const bool is_half = e.shape_of(in[0]).scalar == Scalar::F16;
  const TypeId bits = e.like(in[0], is_half ? Scalar::U16 : Scalar::U32);
  const Value mask = e.number(bits, is_half ? 0x7C00 : 0x7F800000);
  const Value exponent = e.op(Op::BitwiseAnd, {e.bitcast(in[0], bits), mask});
  return e.op(Op::LogicalAnd, {e.op(Op::INotEqual, type, {exponent, e.number(bits, 0)}),
                               e.op(Op::INotEqual, type, {exponent, mask})});
}

TypedExpr sincos(const Call& call) {
  Context& context = call.context;
  const TypedExpr angle = context.share(unify(call, call.arguments.first(1), Domain::Float)[0]);
  const TypedExpr cosine = call.with_output(
      2, by_instruction(call, {angle}, angle.type, Op::GlslCos), context.nothing(call.loc));
  return context.then(
      angle, call.with_output(1, by_instruction(call, {angle}, angle.type, Op::GlslSin), cosine));
}

Value fraction(Emitter& e, TypeId type, Values in) {
  return e.part(e.op(Op::GlslModfStruct, e.context.pair_of(type, type)->ir, in), 0);
}
template <u32 kPart>
Value frexp_part(Emitter& e, TypeId type, Values in) {
  return e.convert(
      e.part(e.op(Op::GlslFrexpStruct, e.context.pair_of(type, e.like(in[0], Scalar::I32))->ir, in),
             kPart),
      type);
}

// modf and frexp.
TypedExpr split(const Call& call) {
  Context& context = call.context;
  const TypedExpr x = context.share(unify(call, call.arguments.first(1), Domain::Float)[0]);
  const bool is_modf = call.row->op == Op::GlslTrunc;
  const TypedExpr other = is_modf ? by_instruction(call, {x}, x.type, Op::GlslTrunc)
                                  : by_formula(call, {x}, x.type, frexp_part<1>);
  return context.then(
      x, call.with_output(1, other,
                          by_formula(call, {x}, x.type, is_modf ? fraction : frexp_part<0>)));
}

TypedExprVector vectors(const Call& call, TypedExprs arguments, Domain domain) {
  TypedExprVector in = unify(call, arguments, domain);
  if (in[0].type->is(Kind::Matrix))
    call.context.fail(call.loc, "'{}' takes vectors, not '{}'", call.name, name_of(in[0].type));
  return in;
}

TypedExpr geometric(const Call& call) {
  const TypedExprVector in = vectors(call, call.arguments, Domain::Float);
  const bool gives_scalar = call.row->op == Op::GlslLength || call.row->op == Op::GlslDistance;
  return call.context.operation(
      call.row->op, gives_scalar ? call.context.types.scalar(in[0].type->base) : in[0].type,
      call.loc, in);
}

TypedExprVector of_size(const Call& call, Domain domain, u32 size) {
  const Base base = vectors(call, call.arguments, domain)[0].type->base;
  TypedExprVector in;
  for (size_t i = 0; i < call.arguments.size(); ++i) in.push_back(call.as(i, base, size));
  return in;
}

TypedExpr cross(const Call& call) {
  const TypedExprVector in = of_size(call, Domain::Float, 3);
  return call.context.operation(Op::GlslCross, in[0].type, call.loc, in);
}

TypedExpr refract(const Call& call) {
  TypedExprVector in = vectors(call, call.arguments.first(2), Domain::Float);
  if (call.arguments[2].type->size() != 1)
    call.context.fail(call.arguments[2].loc, "the index of refraction is a scalar");
  in.push_back(call.as(2, in[0].type->base));
  return call.context.operation(Op::GlslRefract, in[0].type, call.loc, in);
}

Value dot_product(Emitter& e, TypeId type, Values in) {
  const u32 size = e.shape_of(in[0]).count;
  if (size > 1 && is_float(base_of(e, in[0]))) return e.op(Op::Dot, type, in);
  const Value products = times(e, in[0], in[1]);
  Value sum = e.component(products, 0);
  for (u32 i = 1; i < size; ++i) sum = add(e, sum, e.part(products, i));
  return sum;
}

TypedExpr dot(const Call& call) {
  const TypedExprVector in = vectors(call, call.arguments, Domain::Number);
  return by_formula(call, in, call.context.types.scalar(in[0].type->base), dot_product);
}

TypedExpr dot2add(const Call& call) {
  const Base half = call.context.options.native_16bit ? Base::Float16 : Base::Half;
  return by_formula(
      call, {call.as(0, half, 2), call.as(1, half, 2), call.as(2, Base::Float)},
      call.context.types.real, [](Emitter& e, TypeId type, Values in) {
        constexpr TypeId kPair = ir::numeric_type(Scalar::F32, 2);
        return add(e, e.op(Op::Dot, type, {e.convert(in[0], kPair), e.convert(in[1], kPair)}),
                   in[2]);
      });
}

TypedExpr distance_vector(const Call& call) {
  const TypedExprVector in = of_size(call, Domain::Number, 4);
  return by_formula(call, in, in[0].type, [](Emitter& e, TypeId type, Values v) {
    const Value y = times(e, e.part(v[0], 1), e.part(v[1], 1));
    return e.compose(type, {e.number(e.type_of(y), 1), y, e.part(v[0], 2), e.part(v[1], 3)});
  });
}

TypedExpr lighting(const Call& call) {
  if (vectors(call, call.arguments, Domain::Float)[0].type->size() != 1)
    call.context.fail(call.loc, "'lit' takes scalars");
  const TypedExprVector in = of_size(call, Domain::Float, 1);
  return by_formula(
      call, in, call.context.types.vector(in[0].type->base, 4),
      [](Emitter& e, TypeId type, Values v) {
        const Value zero = e.number(e.type_of(v[0]), 0), one = e.number(e.type_of(v[0]), 1);
        const Value faces_away = e.op(Op::FOrdLessThan, ir::kBool, {v[0], zero});
        const Value is_dull =
            e.op(Op::LogicalOr, {faces_away, e.op(Op::FOrdLessThan, ir::kBool, {v[1], zero})});
        return e.compose(type, {one, e.select(faces_away, zero, v[0]),
                                e.select(is_dull, zero, e.op(Op::GlslPow, {v[1], v[2]})), one});
      });
}

TypedExpr all_or_any(const Call& call) {
  Context& context = call.context;
  const TypedExpr given = arithmetic(context, call.arguments[0], call.name);
  const TypedExpr truths =
      cast(context, given, context.types.with_base(given.type, Base::Bool), call.loc);
  const Op op = call.row->op;
  return context.expand(
      context.types.boolean, call.loc, {truths}, Does::Nothing,
      [op, type = truths.type](Emitter& e, Values in) {
        if (!type->has_rows()) return type->size() == 1 ? in[0] : e.op(op, ir::kBool, in);
        ValueVector rows;
        for (u32 i = 0; i < type->rows; ++i)
          rows.push_back(e.op(op, ir::kBool, {e.part(in[0], i)}));
        return e.op(op, ir::kBool, {e.compose(ir::numeric_type(Scalar::Bool, type->rows), rows)});
      });
}

TypedExpr logical(const Call& call) {
  return logical_each(call.context, call.row->op, call.arguments[0], call.arguments[1], call.loc);
}
TypedExpr choose(const Call& call) {
  return select(call.context, call.arguments[0], call.arguments[1], call.arguments[2], call.loc);
}

TypedExpr transpose(const Call& call) {
  const TypedExpr matrix =
      concrete(call.context, arithmetic(call.context, call.arguments[0], call.name));
  const Type* from = matrix.type;
  if (from->is(Kind::Vector) && from->size() != 1)
    call.context.fail(call.loc, "'transpose' takes a matrix, not '{}'", name_of(from));
  const Type* to = call.context.types.matrix(from->base, from->columns, from->rows);
  if (!from->has_rows()) return {matrix.node, to, call.loc};
  if (is_float(from->base)) return call.context.operation(Op::Transpose, to, call.loc, {matrix});
  return call.context.expand(to, call.loc, {matrix}, Does::Nothing, [=](Emitter& e, Values in) {
    ValueVector scalars;
    for (u32 i = 0; i < to->size(); ++i)
      scalars.push_back(e.element(in[0], from, i % to->columns, i / to->columns));
    return e.numbers(to, scalars);
  });
}

TypedExpr determinant(const Call& call) {
  const TypedExpr matrix = unify(call, call.arguments, Domain::Float)[0];
  if (matrix.type->rows != matrix.type->columns || matrix.type->is(Kind::Vector))
    call.context.fail(call.loc, "'determinant' takes a square matrix, not '{}'",
                      name_of(matrix.type));
  const Type* type = call.context.types.scalar(matrix.type->base);
  return matrix.type->size() == 1
             ? TypedExpr{matrix.node, type}
             : call.context.operation(Op::GlslDeterminant, type, call.loc, {matrix});
}

TypedExpr mul(const Call& call) {
  Context& context = call.context;
  Types& types = context.types;
  TypedExpr a = arithmetic(context, call.arguments[0], "mul"),
            b = arithmetic(context, call.arguments[1], "mul");
  if (a.type->is(Kind::Scalar) || b.type->is(Kind::Scalar))
    return binary(context, pp::TokenKind::Star, a, b, call.loc);
  if (a.type->is(Kind::Vector) && b.type->is(Kind::Vector)) return dot(call);
  const Base base =
      std::max(common_base(concrete(context, a).type->base, concrete(context, b).type->base),
               Base::Min12Int);
  // A vector is a row on the left and a column on the right. The longer side is cut short.
  const bool a_is_row = a.type->is(Kind::Vector), b_is_column = b.type->is(Kind::Vector);
  const u32 rows = a.type->rows, columns = b_is_column ? 1 : b.type->columns;
  const u32 inner = std::min(a.type->columns, b_is_column ? b.type->columns : b.type->rows);
  const Type *left = types.matrix(base, rows, inner), *right = types.matrix(base, inner, columns);
  a = convert(context, a, a_is_row ? types.vector(base, inner) : left);
  b = convert(context, b, b_is_column ? types.vector(base, inner) : right);
  const Type* type = a_is_row      ? types.vector(base, columns)
                     : b_is_column ? types.vector(base, rows)
                                   : types.matrix(base, rows, columns);
  return context.expand(type, call.loc, {a, b}, Does::Nothing, [=](Emitter& e, Values in) {
    e.relaxed = is_minimal(base);
    // The IR holds each matrix transposed, so the factors change places.
    if (is_float(base) && (left->has_rows() || right->has_rows()))
      return e.op(rows == 1      ? Op::MatrixTimesVector
                  : columns == 1 ? Op::VectorTimesMatrix
                                 : Op::MatrixTimesMatrix,
                  type->ir, {in[1], in[0]});
    ValueVector scalars;
    for (u32 i = 0; i < rows * columns; ++i) {
      Value sum;
      for (u32 k = 0; k < inner; ++k) {
        const Value product = times(e, e.element(in[0], left, i / columns, k),
                                    e.element(in[1], right, k, i % columns));
        sum = k == 0 ? product : add(e, sum, product);
      }
      scalars.push_back(sum);
    }
    return e.numbers(type, scalars);
  });
}

TypedExpr fused(const Call& call) {
  const TypedExprVector in = unify(call, call.arguments, Domain::FloatOrDouble);
  if (in[0].type->base != Base::Double)
    call.context.fail(call.loc, "'fma' takes doubles; for '{}' use mad()", name_of(in[0].type));
  return by_instruction(call, in, in[0].type, Op::GlslFma);
}

// SPIR-V has derivatives only of floats.
TypedExpr derivative(const Call& call) {
  Context& context = call.context;
  const TypedExpr given = unify(call, call.arguments, Domain::FloatOrDouble)[0];
  const Type* type = scalar_of(given.type->base) == Scalar::F32
                         ? given.type
                         : context.types.with_base(given.type, Base::Float);
  return cast(context,
              by_instruction(call, {cast(context, given, type, call.loc)}, type, call.row->op),
              given.type, call.loc);
}

using enum Domain;

constexpr Intrinsic kRows[] = {
    {"abs", 1, 1, numbers, Op::GlslFAbs},
    {"min", 2, 2, numbers, Op::GlslNMin},
    {"max", 2, 2, numbers, Op::GlslNMax},
    {"clamp", 3, 3, formula<Number, clamp>},
    {"saturate", 1, 1, formula<FloatOrDouble, saturate>},
    {"mad", 3, 3, formula<Number, mad>},
    {"fma", 3, 3, fused},
    {"sign", 1, 1, formula_giving<Number, sign, Base::Int>},
    {"rcp", 1, 1, formula<FloatOrDouble, reciprocal>},
    {"ceil", 1, 1, floats, Op::GlslCeil},
    {"floor", 1, 1, floats, Op::GlslFloor},
    {"round", 1, 1, floats, Op::GlslRoundEven},
    {"trunc", 1, 1, floats, Op::GlslTrunc},
    {"frac", 1, 1, floats, Op::GlslFract},
    {"fmod", 2, 2, floats, Op::FRem},
    {"modf", 2, 2, split, Op::GlslTrunc},
    {"frexp", 2, 2, split},
    {"ldexp", 2, 2, formula<Float, ldexp>},
    {"lerp", 3, 3, floats, Op::GlslFMix},
    {"step", 2, 2, floats, Op::GlslStep},
    {"smoothstep", 3, 3, formula<Domain::Float, smooth_step>},
    {"sqrt", 1, 1, floats, Op::GlslSqrt},
    {"rsqrt", 1, 1, floats, Op::GlslInverseSqrt},
    {"pow", 2, 2, formula<Float, power>},
    {"exp", 1, 1, floats, Op::GlslExp},
    {"exp2", 1, 1, floats, Op::GlslExp2},
    {"log", 1, 1, floats, Op::GlslLog},
    {"log2", 1, 1, floats, Op::GlslLog2},
    {"log10", 1, 1, formula<Float, log10>},
    {"degrees", 1, 1, floats, Op::GlslDegrees},
    {"radians", 1, 1, floats, Op::GlslRadians},
    {"sin", 1, 1, floats, Op::GlslSin},
    {"cos", 1, 1, floats, Op::GlslCos},
    {"sincos", 3, 3, sincos},
    {"tan", 1, 1, floats, Op::GlslTan},
    {"asin", 1, 1, floats, Op::GlslAsin},
    {"acos", 1, 1, floats, Op::GlslAcos},
    {"atan", 1, 1, floats, Op::GlslAtan},
    {"atan2", 2, 2, floats, Op::GlslAtan2},
    {"sinh", 1, 1, floats, Op::GlslSinh},
    {"cosh", 1, 1, floats, Op::GlslCosh},
    {"tanh", 1, 1, floats, Op::GlslTanh},
    {"isnan", 1, 1, formula_giving<Float, is_nan, Base::Bool>},
    {"isinf", 1, 1, formula_giving<Float, is_infinite, Base::Bool>},
    {"isfinite", 1, 1, formula_giving<Float, is_finite, Base::Bool>},
    {"isnormal", 1, 1, formula_giving<Float, is_normal, Base::Bool>},
    {"length", 1, 1, geometric, Op::GlslLength},
    {"distance", 2, 2, geometric, Op::GlslDistance},
    {"normalize", 1, 1, geometric, Op::GlslNormalize},
    {"reflect", 2, 2, geometric, Op::GlslReflect},
    {"faceforward", 3, 3, geometric, Op::GlslFaceForward},
    {"refract", 3, 3, refract},
    {"cross", 2, 2, cross},
    {"dot", 2, 2, dot},
    {"dot2add", 3, 3, dot2add},
    {"dst", 2, 2, distance_vector},
    {"lit", 3, 3, lighting},
    {"mul", 2, 2, mul},
    {"transpose", 1, 1, transpose},
    {"determinant", 1, 1, determinant},
    {"all", 1, 1, all_or_any, Op::All},
    {"any", 1, 1, all_or_any, Op::Any},
    {"and", 2, 2, logical, Op::LogicalAnd},
    {"or", 2, 2, logical, Op::LogicalOr},
    {"select", 3, 3, choose},
    {"ddx", 1, 1, derivative, Op::DPdx},
    {"ddy", 1, 1, derivative, Op::DPdy},
    {"ddx_coarse", 1, 1, derivative, Op::DPdxCoarse},
    {"ddy_coarse", 1, 1, derivative, Op::DPdyCoarse},
    {"ddx_fine", 1, 1, derivative, Op::DPdxFine},
    {"ddy_fine", 1, 1, derivative, Op::DPdyFine},
    {"fwidth", 1, 1, derivative, Op::Fwidth},
};
constexpr NameTable kTable(kRows);

}  // namespace

const Intrinsic* find_math(std::string_view name) { return kTable.find(name); }

}  // namespace shale::hlsl
