// The intrinsics for arithmetic, geometry, matrices, logic and derivatives.
#include <algorithm>

#include "front/hlsl/builtins/emit/arithmetic.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/builtins/tables.h"

namespace shale::hlsl {
namespace {

// Applies `op` to the operands. A matrix gets a node of the intrinsic `row`, which applies `op` to
// each of the matrix's rows.
TypedExpr apply_instruction(const Call& call, const IntrinsicOp& row, Op op, TypedExprs operands) {
  const Type* type = operands[0].type;
  return type->has_rows() ? intrinsic_node(call.exprs, row, type, call.loc, operands, op)
                          : call.exprs.operation(op, type, call.loc, operands);
}

TypedExpr check_componentwise(const Call& call) {
  const TypedExprVector in = convert_arguments(call);
  Op op = call.row->op;
  if (call.exprs.options.finite_math)
    op = op == Op::GlslNMin ? Op::GlslFMin : op == Op::GlslNMax ? Op::GlslFMax : op;
  op = instruction_for(op, scalar_of(in[0].type->base));
  if (op == Op::CopyObject) return in[0];
  return as_literal_if_possible(call, apply_instruction(call, *call.row, op, in));
}

TypedExpr check_fma(const Call& call) {
  const TypedExprVector in = unify(call, call.arguments, TypeWord::Floating);
  if (in[0].type->base != Base::Double)
    call.exprs.fail({call.loc, DiagnosticId::TypeMismatch},
                    "'fma' takes doubles; for '{}' use mad()", name_of(in[0].type));
  return apply_instruction(call, *call.row, Op::GlslFma, in);
}

// SPIR-V has derivatives only of 32-bit floats.
TypedExpr check_derivative(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr given = convert_arguments(call)[0];
  const Type* type = scalar_of(given.type->base) == Scalar::F32
                         ? given.type
                         : exprs.types.with_base(given.type, Base::Float);
  const TypedExpr result =
      apply_instruction(call, *call.row, call.row->op, {cast(exprs, given, type, call.loc)});
  return cast(exprs, result, given.type, call.loc);
}

TypedExpr check_sincos(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr angle = exprs.share(convert_arguments(call)[0]);
  const TypedExpr set_cosine = with_output(
      call, 2, apply_instruction(call, kByRows, Op::GlslCos, {angle}), exprs.nothing(call.loc));
  return exprs.then(
      angle,
      with_output(call, 1, apply_instruction(call, kByRows, Op::GlslSin, {angle}), set_cosine));
}

// The struct that ModfStruct or FrexpStruct returns for one row of `type`.
ir::TypeId pair_for_row(ExprFactory& exprs, const Type* type, Scalar second) {
  const u32 size = type->has_rows() ? type->columns : type->size();
  return exprs.types
      .pair_of(ir::numeric_type(scalar_of(type->base), size), ir::numeric_type(second, size))
      ->ir;
}

TypedExpr check_modf(const Call& call) {
  const TypedExpr x = call.exprs.share(convert_arguments(call)[0]);
  const TypedExpr whole = apply_instruction(call, kByRows, Op::GlslTrunc, {x});
  const ir::TypeId pair = pair_for_row(call.exprs, x.type, scalar_of(x.type->base));
  return call.exprs.then(x, with_output(call, 1, whole, node_for(call, x.type, {x}, pair)));
}

constexpr IntrinsicOp kExponent{"realNxM frexp_exponent(realNxM x)", Effects::None,
                                emit::by_rows<emit::frexp_exponent>};

TypedExpr check_frexp(const Call& call) {
  const TypedExpr x = call.exprs.share(convert_arguments(call)[0]);
  const ir::TypeId pair = pair_for_row(call.exprs, x.type, Scalar::I32);
  const TypedExpr exponent = intrinsic_node(call.exprs, kExponent, x.type, call.loc, {x}, pair);
  return call.exprs.then(x, with_output(call, 1, exponent, node_for(call, x.type, {x}, pair)));
}

TypedExpr check_all_or_any(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr given = arithmetic(exprs, call.arguments[0], call.name);
  return node_for(call, exprs.types.boolean,
                  {cast(exprs, given, exprs.types.with_base(given.type, Base::Bool), call.loc)});
}

TypedExpr check_logical(const Call& call) {
  return logical_componentwise(call.exprs, call.row->op, call.arguments[0], call.arguments[1],
                               call.loc);
}

TypedExpr check_select(const Call& call) {
  return select(call.exprs, call.arguments[0], call.arguments[1], call.arguments[2], call.loc);
}

TypedExpr check_transpose(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr matrix = concrete(exprs, arithmetic(exprs, call.arguments[0], call.name));
  const Type* from = matrix.type;
  if (from->is(Kind::Vector) && from->size() != 1)
    exprs.fail({call.loc, DiagnosticId::TypeMismatch}, "'transpose' takes a matrix, not '{}'",
               name_of(from));
  const Type* to = exprs.types.matrix(from->base, from->columns, from->rows);
  if (!from->has_rows()) return {matrix.node, to, call.loc};
  return is_float(from->base) ? exprs.operation(Op::Transpose, to, call.loc, {matrix})
                              : node_for(call, to, {matrix});
}

TypedExpr check_determinant(const Call& call) {
  const TypedExpr matrix = convert_arguments(call)[0];
  if (matrix.type->rows != matrix.type->columns || matrix.type->is(Kind::Vector))
    call.exprs.fail({call.loc, DiagnosticId::TypeMismatch},
                    "'determinant' takes a square matrix, not '{}'", name_of(matrix.type));
  const Type* type = result_type(call, {matrix});
  return matrix.type->size() == 1
             ? TypedExpr{matrix.node, type}
             : call.exprs.operation(Op::GlslDeterminant, type, call.loc, {matrix});
}

TypedExpr check_mul(const Call& call);

constexpr Intrinsic kMulOfVectors{"number mul(numberN a, numberN b)", Effects::None, check_mul,
                                  emit::by_rows<emit::dot>};

TypedExpr check_mul(const Call& call) {
  ExprFactory& exprs = call.exprs;
  Types& types = exprs.types;
  TypedExpr a = arithmetic(exprs, call.arguments[0], "mul"),
            b = arithmetic(exprs, call.arguments[1], "mul");
  if (a.type->is(Kind::Scalar) || b.type->is(Kind::Scalar))
    return binary(exprs, pp::TokenKind::Star, a, b, call.loc);
  const bool a_is_row = a.type->is(Kind::Vector), b_is_column = b.type->is(Kind::Vector);
  if (a_is_row && b_is_column) {
    Call dot = call;
    dot.row = &kMulOfVectors;
    return check_regular(dot);
  }
  const Base base = std::max(
      common_base(concrete(exprs, a).type->base, concrete(exprs, b).type->base), Base::Min12Int);
  // If the inner sizes differ, the larger operand is truncated.
  const u32 rows = a.type->rows, columns = b_is_column ? 1 : b.type->columns;
  const u32 inner = std::min(a.type->columns, b_is_column ? b.type->columns : b.type->rows);
  a = convert(exprs, a, a_is_row ? types.vector(base, inner) : types.matrix(base, rows, inner));
  b = convert(exprs, b,
              b_is_column ? types.vector(base, inner) : types.matrix(base, inner, columns));
  const Type* type = a_is_row      ? types.vector(base, columns)
                     : b_is_column ? types.vector(base, rows)
                                   : types.matrix(base, rows, columns);
  return node_for(call, type, {a, b});
}

// One instruction for each component. `op` is the one for floats.
constexpr Intrinsic componentwise(std::string_view signature, Op op) {
  return {signature, Effects::None, check_componentwise, emit::by_rows<emit::instruction>, op};
}

template <emit::RowFormula kFormula>
constexpr Intrinsic formula(std::string_view signature, Intrinsic::Check check = check_regular) {
  return {signature, Effects::None, check, emit::by_rows<kFormula>};
}

// One instruction on whole vectors.
constexpr Intrinsic geometric(std::string_view signature, Op op) {
  return {signature, Effects::None, check_instruction, nullptr, op};
}

constexpr Intrinsic product(std::string_view signature) {
  return {signature, Effects::None, check_mul, emit::matrix_product};
}

constexpr Intrinsic derivative(std::string_view signature, Op op) {
  return {signature, Effects::Varies, check_derivative, emit::by_rows<emit::instruction>, op};
}

constexpr Intrinsic kMathRows[] = {
    componentwise("numberNxM abs(numberNxM x)", Op::GlslFAbs),
    componentwise("numberNxM min(numberNxM a, numberNxM b)", Op::GlslNMin),
    componentwise("numberNxM max(numberNxM a, numberNxM b)", Op::GlslNMax),
    formula<emit::clamp>("numberNxM clamp(numberNxM x, numberNxM low, numberNxM high)"),
    formula<emit::saturate>("floatingNxM saturate(floatingNxM x)"),
    formula<emit::mad>("numberNxM mad(numberNxM a, numberNxM b, numberNxM c)"),
    formula<emit::instruction>("doubleNxM fma(doubleNxM a, doubleNxM b, doubleNxM c)", check_fma),
    formula<emit::sign>("intNxM sign(numberNxM x)"),
    formula<emit::rcp>("floatingNxM rcp(floatingNxM x)"),
    componentwise("realNxM ceil(realNxM x)", Op::GlslCeil),
    componentwise("realNxM floor(realNxM x)", Op::GlslFloor),
    componentwise("realNxM round(realNxM x)", Op::GlslRoundEven),
    componentwise("realNxM trunc(realNxM x)", Op::GlslTrunc),
    componentwise("realNxM frac(realNxM x)", Op::GlslFract),
    componentwise("realNxM fmod(realNxM x, realNxM y)", Op::FRem),
    formula<emit::modf_fraction>("realNxM modf(realNxM x, out realNxM whole)", check_modf),
    formula<emit::frexp_mantissa>("realNxM frexp(realNxM x, out realNxM exponent)", check_frexp),
    formula<emit::ldexp>("realNxM ldexp(realNxM x, realNxM exponent)"),
    componentwise("realNxM lerp(realNxM x, realNxM y, realNxM s)", Op::GlslFMix),
    componentwise("realNxM step(realNxM edge, realNxM x)", Op::GlslStep),
    formula<emit::smoothstep>("realNxM smoothstep(realNxM from, realNxM to, realNxM x)"),
    componentwise("realNxM sqrt(realNxM x)", Op::GlslSqrt),
    componentwise("realNxM rsqrt(realNxM x)", Op::GlslInverseSqrt),
    formula<emit::pow>("realNxM pow(realNxM x, realNxM y)"),
    componentwise("realNxM exp(realNxM x)", Op::GlslExp),
    componentwise("realNxM exp2(realNxM x)", Op::GlslExp2),
    componentwise("realNxM log(realNxM x)", Op::GlslLog),
    componentwise("realNxM log2(realNxM x)", Op::GlslLog2),
    formula<emit::log10>("realNxM log10(realNxM x)"),
    componentwise("realNxM degrees(realNxM angle)", Op::GlslDegrees),
    componentwise("realNxM radians(realNxM angle)", Op::GlslRadians),
    componentwise("realNxM sin(realNxM x)", Op::GlslSin),
    componentwise("realNxM cos(realNxM x)", Op::GlslCos),
    {"void sincos(realNxM x, out realNxM sine, out realNxM cosine)", Effects::None, check_sincos},
    componentwise("realNxM tan(realNxM x)", Op::GlslTan),
    componentwise("realNxM asin(realNxM x)", Op::GlslAsin),
    componentwise("realNxM acos(realNxM x)", Op::GlslAcos),
    componentwise("realNxM atan(realNxM x)", Op::GlslAtan),
    componentwise("realNxM atan2(realNxM y, realNxM x)", Op::GlslAtan2),
    componentwise("realNxM sinh(realNxM x)", Op::GlslSinh),
    componentwise("realNxM cosh(realNxM x)", Op::GlslCosh),
    componentwise("realNxM tanh(realNxM x)", Op::GlslTanh),
    formula<emit::is_nan>("boolNxM isnan(realNxM x)"),
    formula<emit::is_infinite>("boolNxM isinf(realNxM x)"),
    formula<emit::is_finite>("boolNxM isfinite(realNxM x)"),
    formula<emit::is_normal>("boolNxM isnormal(realNxM x)"),

    geometric("real length(realN v)", Op::GlslLength),
    geometric("real distance(realN a, realN b)", Op::GlslDistance),
    geometric("realN normalize(realN v)", Op::GlslNormalize),
    geometric("realN reflect(realN incident, realN normal)", Op::GlslReflect),
    geometric("realN faceforward(realN v, realN incident, realN normal)", Op::GlslFaceForward),
    geometric("realN refract(realN incident, realN normal, real ratio)", Op::GlslRefract),
    geometric("real3 cross(real3 a, real3 b)", Op::GlslCross),
    formula<emit::dot>("number dot(numberN a, numberN b)"),
    formula<emit::dot2add>("float dot2add(half2 a, half2 b, float sum)"),
    formula<emit::dst>("number4 dst(number4 a, number4 b)"),
    formula<emit::lit>("real4 lit(real n_dot_l, real n_dot_h, real exponent)"),

    product("numberNxK mul(numberNxM a, numberMxK b)"),
    product("numberN mul(numberNxM a, numberM b)"),
    product("numberM mul(numberN a, numberNxM b)"),
    kMulOfVectors,
    product("numberNxM mul(number a, numberNxM b)"),
    product("numberNxM mul(numberNxM a, number b)"),
    {"anyMxN transpose(anyNxM matrix)", Effects::None, check_transpose, emit::transpose},
    {"real determinant(realNxN matrix)", Effects::None, check_determinant},

    {"bool all(anyNxM x)", Effects::None, check_all_or_any, emit::all_or_any, Op::All},
    {"bool any(anyNxM x)", Effects::None, check_all_or_any, emit::all_or_any, Op::Any},
    {"boolNxM and(boolNxM a, boolNxM b)", Effects::None, check_logical, nullptr, Op::LogicalAnd},
    {"boolNxM or(boolNxM a, boolNxM b)", Effects::None, check_logical, nullptr, Op::LogicalOr},
    {"anyNxM select(boolNxM test, anyNxM if_true, anyNxM if_false)", Effects::None, check_select},

    derivative("floatingNxM ddx(floatingNxM x)", Op::DPdx),
    derivative("floatingNxM ddy(floatingNxM x)", Op::DPdy),
    derivative("floatingNxM ddx_coarse(floatingNxM x)", Op::DPdxCoarse),
    derivative("floatingNxM ddy_coarse(floatingNxM x)", Op::DPdyCoarse),
    derivative("floatingNxM ddx_fine(floatingNxM x)", Op::DPdxFine),
    derivative("floatingNxM ddy_fine(floatingNxM x)", Op::DPdyFine),
    derivative("floatingNxM fwidth(floatingNxM x)", Op::Fwidth),
    {},
};

}  // namespace

constexpr IntrinsicTable kMathFunctions = table_of<kMathRows>();

}  // namespace shale::hlsl
