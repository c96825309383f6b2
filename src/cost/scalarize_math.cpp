// Expands arithmetic into the operations that GPUs have. Only the shape of each formula matters, so
// a polynomial has the right number of terms but not the right coefficients.
//
// At most one argument of a call may add nodes other than constants. C++ evaluates arguments in any
// order, and the order of the nodes affects the estimate.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "cost/scalarizer.h"

namespace shale::cost {

using namespace ir;

namespace {

Lanes absolute(Lanes lanes) {
  for (Ref& ref : lanes) ref = ref.absolute();
  return lanes;
}

Lanes minor_of(const Lanes& matrix, u32 size, u32 column, u32 row) {
  Lanes rest;
  for (u32 i = 0; i < matrix.size(); ++i) {
    if (i / size != column && i % size != row) rest.push_back(matrix[i]);
  }
  return rest;
}

std::optional<Mop> plain_operation(Op op) {
  if (op >= Op::FOrdEqual && op <= Op::FUnordGreaterThanEqual) return Mop::FCompare;
  if (op >= Op::IEqual && op <= Op::SLessThanEqual) return Mop::ICompare;
  switch (op) {
    case Op::IsNan:
    case Op::IsInf: return Mop::FCompare;
    case Op::LogicalEqual:
    case Op::LogicalNotEqual:
    case Op::LogicalOr:
    case Op::LogicalAnd: return Mop::BoolLogic;
    case Op::GlslFMin:
    case Op::GlslFMax:
    case Op::GlslNMin:
    case Op::GlslNMax: return Mop::FMinMax;
    case Op::GlslUMin:
    case Op::GlslUMax:
    case Op::GlslSMin:
    case Op::GlslSMax: return Mop::IMinMax;
    case Op::GlslRound:
    case Op::GlslRoundEven:
    case Op::GlslTrunc:
    case Op::GlslFloor:
    case Op::GlslCeil: return Mop::Round;
    case Op::GlslFract: return Mop::Fract;
    case Op::GlslSin:
    case Op::GlslCos: return Mop::SinCos;
    case Op::GlslExp2: return Mop::Exp2;
    case Op::GlslLog2: return Mop::Log2;
    case Op::GlslSqrt: return Mop::Sqrt;
    case Op::GlslInverseSqrt: return Mop::Rsqrt;
    case Op::GlslLdexp: return Mop::Exponent;
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic: return Mop::Shift;
    case Op::BitwiseAnd:
    case Op::BitwiseOr:
    case Op::BitwiseXor:
    case Op::Not: return Mop::Logic;
    case Op::BitFieldInsert:
    case Op::BitFieldSExtract:
    case Op::BitFieldUExtract: return Mop::BitField;
    case Op::BitReverse:
    case Op::BitCount:
    case Op::GlslFindILsb:
    case Op::GlslFindSMsb:
    case Op::GlslFindUMsb: return Mop::BitCount;
    case Op::ConvertFToU:
    case Op::ConvertFToS:
    case Op::ConvertSToF:
    case Op::ConvertUToF:
    case Op::QuantizeToF16: return Mop::Convert;
    default: return std::nullopt;
  }
}

}  // namespace

Lanes Scalarizer::dot(const Lanes& a, const Lanes& b) {
  if (architecture_.has_vectors && a.size() > 2) {
    Lanes both = a;
    both.append(b);
    return {builder_.node(Mop::Dot, both, 0, builder_.new_group(), builder_.bits())};
  }
  const Lanes products = multiply(a, b);
  Lanes sum{products[0]};
  for (u32 i = 1; i < products.size(); ++i) sum = add(sum, {products[i]});
  return sum;
}

Lanes Scalarizer::transform(const Lanes& matrix, const Lanes& vector) {
  const u32 rows = matrix.size() / vector.size();
  Lanes sum = number(0);
  for (u32 column = vector.size(); column-- != 0;) {
    const Lanes term = multiply(slice(matrix, column * rows, rows), {vector[column]});
    sum = column + 1 == vector.size() ? term : add(sum, term);
  }
  return sum;
}

Lanes Scalarizer::determinant(const Lanes& matrix, u32 size) {
  if (size == 1) return matrix;
  Lanes sum = number(0);
  for (u32 row = 0; row < size; ++row)
    sum = add(negated(sum),
              multiply({matrix[row]}, determinant(minor_of(matrix, size, 0, row), size - 1)));
  return sum;
}

Lanes Scalarizer::polynomial(const Lanes& x, u32 terms) {
  Lanes sum = number(0.1);
  for (u32 i = 1; i < terms; ++i) sum = add(multiply(sum, x), number(0.3 / i));
  return sum;
}

Lanes Scalarizer::arc_tangent(const Lanes& y, const Lanes& x) {
  const Lanes a = absolute(y), b = absolute(x);
  const Lanes smaller = builder_.map(Mop::FMinMax, a, b, raw(Op::GlslFMin));
  const Lanes ratio = divide(smaller, builder_.map(Mop::FMinMax, a, b, raw(Op::GlslFMax)));
  Lanes angle = multiply(polynomial(multiply(ratio, ratio), 6), ratio);
  const Lanes complement = add(number(std::numbers::pi / 2), negated(angle));
  angle = select(less(b, a), complement, angle);
  if (!builder_.value_of(x[0])) {
    const Lanes supplement = add(number(std::numbers::pi), negated(angle));
    angle = select(less(x, number(0)), supplement, angle);
  }
  return select(less(y, number(0)), negated(angle), angle);
}

std::optional<Lanes> Scalarizer::float_math(Op op, const Lanes& a, const Lanes& b, const Lanes& c) {
  const auto plain = [&](Op which, const Lanes& x) {
    return builder_.map(*plain_operation(which), x, raw(which));
  };
  const auto exp = [&](const Lanes& x) {
    return plain(Op::GlslExp2, multiply(x, number(std::numbers::log2e)));
  };
  const auto log = [&](const Lanes& x) {
    return multiply(plain(Op::GlslLog2, x), number(std::numbers::ln2));
  };
  const auto with = [](Lanes first, const Lanes& second) {
    first.append(second);
    return first;
  };
  switch (op) {
    case Op::FAdd: return add(a, b);
    case Op::FSub: return add(a, negated(b));
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar: return multiply(a, b);
    case Op::FDiv: return divide(a, b);
    case Op::FNegate: return negated(a);
    case Op::GlslFAbs: return absolute(a);
    case Op::FMod:
    case Op::FRem: return add(a, negated(multiply(b, plain(Op::GlslFloor, divide(a, b)))));
    case Op::GlslFma: return builder_.map(Mop::Fma, {&a, &b, &c});
    case Op::GlslFMix: return add(a, multiply(add(b, negated(a)), c));
    case Op::GlslFClamp:
    case Op::GlslNClamp:
      if (std::ranges::all_of(b, [&](Ref low) { return builder_.value_of(low) == 0; }) &&
          std::ranges::all_of(c, [&](Ref high) { return builder_.value_of(high) == 1; }))
        return builder_.map(Mop::Saturate, a);
      return builder_.map(Mop::FClamp, {&a, &b, &c});
    case Op::GlslStep: return select(less(b, a), number(0), number(1));
    case Op::GlslFSign: {
      const Lanes unless_negative = select(less(number(0), a), number(1), a);
      return select(less(a, number(0)), number(-1), unless_negative);
    }
    case Op::GlslSmoothStep: {
      const Lanes width = add(b, negated(a));
      const Lanes t = builder_.map(Mop::Saturate, divide(add(c, negated(a)), width));
      const Lanes factor = add(multiply(t, number(-2)), number(3));
      return multiply(multiply(t, t), factor);
    }
    case Op::GlslRadians: return multiply(a, number(std::numbers::pi / 180));
    case Op::GlslDegrees: return multiply(a, number(180 / std::numbers::pi));
    case Op::GlslTan: {
      const Lanes cosine = plain(Op::GlslCos, a);
      return divide(plain(Op::GlslSin, a), cosine);
    }
    case Op::GlslAsin:
    case Op::GlslAcos: {
      const Lanes root = plain(Op::GlslSqrt, add(number(1), negated(absolute(a))));
      const Lanes angle =
          add(multiply(root, polynomial(absolute(a), 4)), number(op == Op::GlslAsin ? 2 : 3));
      return select(less(a, number(0)), negated(angle), angle);
    }
    case Op::GlslAtan: return arc_tangent(a, number(1));
    case Op::GlslAtan2: return arc_tangent(a, b);
    case Op::GlslSinh:
    case Op::GlslCosh:
    case Op::GlslTanh: {
      const Lanes falling = exp(negated(a)), rising = exp(a), sum = add(rising, falling);
      return op == Op::GlslTanh ? divide(add(rising, negated(falling)), sum)
                                : multiply(sum, number(op == Op::GlslSinh ? -0.5 : 0.5));
    }
    case Op::GlslAsinh:
    case Op::GlslAcosh: return log(add(a, plain(Op::GlslSqrt, add(multiply(a, a), number(1)))));
    case Op::GlslAtanh: {
      const Lanes below = add(number(1), negated(a));
      return log(divide(add(number(1), a), below));
    }
    case Op::GlslPow:
      if (builder_.value_of(b[0]) == 2) return multiply(a, a);
      return plain(Op::GlslExp2, multiply(plain(Op::GlslLog2, a), b));
    case Op::GlslExp: return exp(a);
    case Op::GlslLog: return log(a);
    case Op::GlslModfStruct: {
      const Lanes whole = plain(Op::GlslTrunc, a);
      return with(add(a, negated(whole)), whole);
    }
    case Op::GlslFrexpStruct: {
      const Lanes exponent = builder_.map(Mop::Exponent, a, 1);
      return with(builder_.map(Mop::Exponent, a, 0), exponent);
    }
    default: return std::nullopt;
  }
}

std::optional<Lanes> Scalarizer::geometry(const Inst& inst, const Lanes& a, const Lanes& b,
                                          const Lanes& c) {
  const auto root = [&](const Lanes& x) { return builder_.map(Mop::Sqrt, x, raw(Op::GlslSqrt)); };
  const auto length = [&](const Lanes& x) { return x.size() == 1 ? absolute(x) : root(dot(x, x)); };
  const auto rotated = [](const Lanes& x, u32 by) {
    return Lanes{x[by % 3], x[(by + 1) % 3], x[(by + 2) % 3]};
  };
  const u32 columns = types_[inst.type].count;
  Lanes result;
  switch (inst.op) {
    case Op::Dot: return dot(a, b);
    case Op::GlslLength: return length(a);
    case Op::GlslDistance: return length(add(a, negated(b)));
    case Op::GlslNormalize:
      return multiply(a, builder_.map(Mop::Rsqrt, dot(a, a), raw(Op::GlslInverseSqrt)));
    case Op::GlslCross: {
      const Lanes second = multiply(rotated(a, 2), rotated(b, 1));
      return add(multiply(rotated(a, 1), rotated(b, 2)), negated(second));
    }
    case Op::GlslFaceForward: return select(less(dot(c, b), number(0)), a, negated(a));
    case Op::GlslReflect: return add(a, multiply(b, multiply(dot(b, a), number(-2))));
    case Op::GlslRefract: {
      const Lanes cosine = dot(b, a);
      const Lanes minus_sine_squared = add(multiply(cosine, cosine), number(-1));
      const Lanes k = add(number(1), multiply(multiply(c, c), minus_sine_squared));
      const Lanes root_of_k = root(k);
      const Lanes along_normal = multiply(b, add(multiply(c, cosine), root_of_k));
      const Lanes refracted = add(multiply(a, c), negated(along_normal));
      return select(less(k, number(0)), number(0), refracted);
    }
    case Op::MatrixTimesVector: return transform(a, b);
    case Op::VectorTimesMatrix:
      for (u32 i = 0; i < columns; ++i) result.append(dot(a, slice(b, i * a.size(), a.size())));
      return result;
    case Op::MatrixTimesMatrix:
    case Op::OuterProduct:
      for (u32 i = 0, inner = b.size() / columns; i < columns; ++i)
        result.append(transform(a, slice(b, i * inner, inner)));
      return result;
    case Op::GlslDeterminant: return determinant(a, type_of(inst[0]).count);
    case Op::GlslMatrixInverse: {
      const Lanes scale = builder_.map(Mop::Rcp, determinant(a, columns));
      for (u32 column = 0; column < columns; ++column) {
        Lanes cofactors;
        for (u32 row = 0; row < columns; ++row)
          cofactors.append(determinant(minor_of(a, columns, row, column), columns - 1));
        result.append(multiply(cofactors, scale));
      }
      return result;
    }
    default: return std::nullopt;
  }
}

std::optional<Lanes> Scalarizer::integer_math(Op op, const Lanes& a, const Lanes& b,
                                              const Lanes& c) {
  const auto sum = [&](const Lanes& x, const Lanes& y) { return builder_.map(Mop::IAdd, x, y); };
  const auto bound = [&](const Lanes& x, const Lanes& y, Op which) {
    return builder_.map(Mop::IMinMax, x, y, raw(which));
  };
  Lanes result;
  switch (op) {
    case Op::IAdd: return sum(a, b);
    case Op::ISub: return sum(a, negated(b));
    case Op::SNegate: return builder_.map(Mop::IAdd, a, number(0), raw(op));
    case Op::IMul: return builder_.map(Mop::IMul, a, b);
    case Op::UDiv:
    case Op::SDiv:
    case Op::UMod:
    case Op::SMod:
    case Op::SRem: {
      const std::optional<double> divisor = builder_.value_of(b[0]);
      const bool is_unsigned = op == Op::UDiv || op == Op::UMod,
                 divides = op == Op::UDiv || op == Op::SDiv;
      int exponent = 0;
      if (divisor && is_unsigned && std::frexp(*divisor, &exponent) == 0.5)
        return builder_.map(divides ? Mop::Shift : Mop::Logic, a, b, raw(op));
      result = divisor ? builder_.map(Mop::Shift, builder_.map(Mop::IMulHigh, a, b), number(1))
                       : builder_.map(Mop::IDiv, a, b);
      if (!is_unsigned) result = sum(result, builder_.map(Mop::Shift, a, number(31)));
      return divides ? result : sum(a, negated(builder_.map(Mop::IMul, result, b)));
    }
    case Op::GlslSAbs:
      return bound(a, builder_.map(Mop::IAdd, a, number(0), raw(Op::SNegate)), Op::GlslSMax);
    case Op::GlslSSign: return bound(bound(a, number(-1), Op::GlslSMax), number(1), Op::GlslSMin);
    case Op::GlslSClamp:
    case Op::GlslUClamp: return bound(bound(a, b, Op::GlslSMax), c, Op::GlslSMin);
    case Op::IAddCarry:
    case Op::ISubBorrow:
    case Op::UMulExtended:
    case Op::SMulExtended: {
      const bool adds = op == Op::IAddCarry || op == Op::ISubBorrow;
      result = builder_.map(adds ? Mop::IAdd : Mop::IMul, a, b, raw(op));
      result.append(builder_.map(adds ? Mop::IMinMax : Mop::IMulHigh, a, b, raw(op)));
      return result;
    }
    case Op::SDot:
    case Op::UDot:
    case Op::SUDot:
    case Op::SDotAccSat:
    case Op::UDotAccSat:
    case Op::SUDotAccSat:
      result = c.empty() ? number(0) : c;
      for (u32 i = 0; i < a.size(); ++i)
        result = {
            builder_.node(Mop::Fma, {a[i], b[i], result[0]}, raw(op), builder_.new_group(), 32)};
      return result;
    case Op::Select: return select(a, b, c);
    case Op::LogicalNot: return negated(a);
    case Op::Any:
    case Op::All:
      result = {a[0]};
      for (u32 i = 1; i < a.size(); ++i)
        result = builder_.map(Mop::BoolLogic, result, Lanes{a[i]}, raw(op));
      return result;
    default: return std::nullopt;
  }
}

std::optional<Lanes> Scalarizer::conversion(const Inst& inst, const Lanes& a) {
  const u32 count = count_of(inst.type);
  const auto regroup = [&](const Lanes& from) {
    Lanes result;
    const u32 group = builder_.new_group(), each = std::max(from.size() / count, 1U);
    for (u32 i = 0; i < count; ++i)
      result.push_back(builder_.node(Mop::Pack, slice(from, i * from.size() / count, each), i,
                                     group, builder_.bits()));
    return result;
  };
  switch (inst.op) {
    case Op::Bitcast:
    case Op::ConvertUToPtr:
    case Op::ConvertPtrToU:
    case Op::GlslPackDouble2x32:
    case Op::GlslUnpackDouble2x32: return a.size() == count ? a : regroup(a);
    case Op::FConvert:
    case Op::UConvert:
    case Op::SConvert:
      if (inst.op == Op::FConvert && builder_.bits() == 16) return builder_.narrow(a);
      if (inst.op == Op::FConvert && builder_.bits() == 32 && architecture_.narrows_relaxed)
        return a;
      return builder_.map(Mop::Convert, a, raw(inst.op));
    case Op::GlslPackHalf2x16:
    case Op::GlslUnpackHalf2x16: return regroup(a);
    case Op::GlslPackSnorm4x8:
    case Op::GlslPackUnorm4x8:
    case Op::GlslPackSnorm2x16:
    case Op::GlslPackUnorm2x16:
      return regroup(
          builder_.map(Mop::Convert, multiply(builder_.map(Mop::Saturate, a), number(255))));
    case Op::GlslUnpackSnorm4x8:
    case Op::GlslUnpackUnorm4x8:
    case Op::GlslUnpackSnorm2x16:
    case Op::GlslUnpackUnorm2x16: return multiply(regroup(a), number(1.0 / 255));
    default: return std::nullopt;
  }
}

std::optional<Lanes> Scalarizer::math(const Inst& inst) {
  if (traits(inst.op).effect != Effect::Pure || inst.count == 0) return std::nullopt;
  const Lanes a = lanes(inst[0]), b = inst.count > 1 ? lanes(inst[1]) : Lanes(),
              c = inst.count > 2 ? lanes(inst[2]) : Lanes();
  if (const std::optional<Mop> op = plain_operation(inst.op)) {
    if (op == Mop::FCompare || op == Mop::ICompare)
      builder_.set_bits(std::max<u32>(builder_[a[0]].op == Mop::Constant && !b.empty()
                                          ? builder_[b[0]].result_bits
                                          : builder_[a[0]].result_bits,
                                      16));
    if (!c.empty()) return builder_.map(*op, {&a, &b, &c}, raw(inst.op));
    return b.empty() ? builder_.map(*op, a, raw(inst.op)) : builder_.map(*op, a, b, raw(inst.op));
  }
  std::optional<Lanes> result = float_math(inst.op, a, b, c);
  if (!result) result = integer_math(inst.op, a, b, c);
  if (!result) result = geometry(inst, a, b, c);
  return result ? result : conversion(inst, a);
}

}  // namespace shale::cost
