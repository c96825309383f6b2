// Each function moves its argument into a small range and sums a Taylor series there. It uses only
// + - * / and sqrt, which IEEE 754 defines to the bit.
//
// The code is written once, for two number types. With doubles it is fast, and right to about 44
// bits. That settles how a float rounds, unless the estimate is very near a tie. Those rare cases,
// and all results that are doubles, are computed with DoubleDouble, to about 70 bits.
#include "eval/elementary.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "base/attributes.h"
#include "eval/angle_reduction.h"

namespace shale::eval {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kNoResult = std::numeric_limits<double>::quiet_NaN();
constexpr DoubleDouble kLn2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
constexpr DoubleDouble kLog2OfE = DoubleDouble(1) / kLn2;

// 1/k!, for exp, sin and cos.
constexpr auto kInverseFactorials = [] {
  std::array<DoubleDouble, 26> terms{DoubleDouble(1)};
  for (u32 k = 1; k < terms.size(); ++k) terms[k] = terms[k - 1] / k;
  return terms;
}();

// 1/(2k + 1), for atan and atanh.
constexpr auto kInverseOdds = [] {
  std::array<DoubleDouble, 18> terms{};
  for (u32 k = 0; k < terms.size(); ++k) terms[k] = DoubleDouble(1) / (2 * k + 1);
  return terms;
}();

double square_root(double x) { return std::sqrt(x); }

// Rounds to the nearest integer: a sum with 1.5 * 2^52 has no bits left for a fraction.
double nearest_integer(double x) { return x + 0x1.8p52 - 0x1.8p52; }

// Like ldexp. If 2^exponent is not a normal double, it is applied in two steps.
double times_power_of_two(double x, int exponent) {
  const auto power = [](int n) { return std::bit_cast<double>(static_cast<u64>(n + 1023) << 52); };
  if (exponent > -1023 && exponent < 1024) return x * power(exponent);
  return x * power(exponent / 2) * power(exponent - exponent / 2);
}

DoubleDouble times_power_of_two(DoubleDouble x, int exponent) {
  return {times_power_of_two(x.high, exponent), times_power_of_two(x.low, exponent)};
}

// `Real` is double or DoubleDouble.
template <class Real>
class ElementaryFunctions {
 public:
  static double compute(Op op, double x, double y) {
    if (op == Op::GlslPow) return pow(x, y);
    if (std::isnan(x)) return kNoResult;
    const double magnitude = std::fabs(x);
    switch (op) {
      case Op::GlslCos: return magnitude == kInfinite ? kNoResult : rounded(cos(reduce(magnitude)));
      case Op::GlslAcos: return magnitude > 1 ? kNoResult : rounded(acos(x));
      case Op::GlslAtan2: return std::isnan(y) ? kNoResult : atan2(x, y);
      case Op::GlslCosh: return rounded(cosh(magnitude));
      case Op::GlslAcosh: return x < 1 ? kNoResult : x == kInfinite ? x : rounded(acosh(x));
      case Op::GlslExp: return rounded(exp(x));
      case Op::GlslExp2: return rounded(exp2(std::clamp(x, -kExponentLimit, kExponentLimit)));
      case Op::GlslLog:
      case Op::GlslLog2:
        if (x <= 0 || x == kInfinite) return x < 0 ? kNoResult : x == 0 ? -kInfinite : x;
        return rounded(op == Op::GlslLog ? log(x) : log2(x));
      default:
        // The other functions are odd, and x + O(x^3) near zero.
        return magnitude < 0x1p-30 ? x : std::copysign(1.0, x) * odd_function(op, magnitude);
    }
  }

 private:
  static constexpr bool kIsPrecise = std::is_same_v<Real, DoubleDouble>;
  // Two to this power overflows, and its reciprocal underflows.
  static constexpr double kExponentLimit = 1100;
  // Above this x, e^-x is negligible compared with e^x.
  static constexpr double kOneSidedExponential = 40;
  // Above this x, 1 is negligible compared with x^2.
  static constexpr double kHugeArgument = 0x1p50;

  static double rounded(Real x) { return static_cast<double>(x); }
  static Real constant(DoubleDouble value) { return static_cast<Real>(value); }

  // `x` is positive.
  static double odd_function(Op op, double x) {
    switch (op) {
      case Op::GlslSin: return x == kInfinite ? kNoResult : rounded(sin(reduce(x)));
      case Op::GlslTan: return x == kInfinite ? kNoResult : rounded(tan(reduce(x)));
      case Op::GlslAsin: return x > 1 ? kNoResult : rounded(angle_of(x, other_leg(x)));
      case Op::GlslAtan: return atan2(x, 1);
      case Op::GlslSinh: return rounded(sinh(x));
      case Op::GlslTanh: return x > kOneSidedExponential ? 1 : rounded(tanh(x));
      case Op::GlslAsinh: return x == kInfinite ? x : rounded(asinh(x));
      default: return x > 1 ? kNoResult : x == 1 ? kInfinite : rounded(atanh(x));
    }
  }

  // Sums coefficients[k * Stride] * z^k for k < Terms, by Horner's rule. The even and the odd terms
  // are summed separately, so that the processor can work on both at once.
  template <size_t Terms, size_t Stride = 1>
  SHALE_ALWAYS_INLINE static Real series(Real z, const DoubleDouble* coefficients) {
    static_assert(Terms % 2 == 0);
    const Real square = z * z;
    Real even = constant(coefficients[(Terms - 2) * Stride]),
         odd = constant(coefficients[(Terms - 1) * Stride]);
    for (size_t k = Terms - 2; k != 0; k -= 2) {
      even = even * square + constant(coefficients[(k - 2) * Stride]);
      odd = odd * square + constant(coefficients[(k - 1) * Stride]);
    }
    return even + odd * z;
  }

  // Exponentials.

  // e^x - 1 = x + x^2/2! + x^3/3! + ..., for |x| <= ln(2)/2.
  static Real expm1_near_zero(Real x) {
    return x * series<(kIsPrecise ? 20 : 12)>(x, &kInverseFactorials[1]);
  }

  // 2^x = 2^n * e^((x - n) ln 2), where n is the nearest integer.
  static Real exp2(Real x) {
    const double whole = nearest_integer(rounded(x));
    return times_power_of_two(expm1_near_zero((x - whole) * constant(kLn2)) + 1,
                              static_cast<int>(whole));
  }

  static Real to_base_two(double x) {
    return constant(kLog2OfE) * std::clamp(x, -kExponentLimit, kExponentLimit);
  }
  static Real exp(double x) { return exp2(to_base_two(x)); }
  static Real expm1(double x) { return x < kLn2.high / 2 ? expm1_near_zero(x) : exp(x) - 1; }

  // These take a positive argument. Going through e^x - 1 avoids cancellation near zero.
  static Real sinh(double x) {
    if (x > kOneSidedExponential) return exp2(to_base_two(x) - 1);
    const Real excess = expm1(x);
    return (excess + excess / (excess + 1)) * 0.5;
  }
  static Real cosh(double x) {
    if (x > kOneSidedExponential) return sinh(x);
    const Real power = exp(x);
    return (power + 1 / power) * 0.5;
  }
  static Real tanh(double x) {
    const Real excess = expm1(2 * x);
    return excess / (excess + 2);
  }

  // Logarithms. Their arguments are positive and finite.

  // ln(1 + x) = 2 atanh(s) = 2 (s + s^3/3 + s^5/5 + ...) with s = x / (2 + x), for -0.3 < x < 0.42.
  static Real log1p_near_zero(Real x) {
    const Real s = x / (x + 2);
    return s * series<(kIsPrecise ? 18 : 10)>(s * s, kInverseOdds.data()) * 2;
  }

  // Writes x as m * 2^exponent, with m between sqrt(1/2) and sqrt(2).
  struct SplitLogarithm {
    double exponent;
    Real ln_of_m;
  };
  static SplitLogarithm split_logarithm(Real x) {
    const int lift = rounded(x) < std::numeric_limits<double>::min() ? 64 : 0;
    const i64 bits = std::bit_cast<i64>(lift != 0 ? rounded(x) * 0x1p64 : rounded(x));
    const int exponent =
        static_cast<int>((bits - std::bit_cast<i64>(std::numbers::sqrt2 / 2)) >> 52) - lift;
    return {static_cast<double>(exponent), log1p_near_zero(times_power_of_two(x, -exponent) - 1)};
  }

  static Real log(Real x) {
    const SplitLogarithm parts = split_logarithm(x);
    return constant(kLn2) * parts.exponent + parts.ln_of_m;
  }
  static Real log2(double x) {
    const SplitLogarithm parts = split_logarithm(x);
    return parts.ln_of_m * constant(kLog2OfE) + parts.exponent;
  }
  static Real log1p(Real x) { return rounded(x) < 0.4 ? log1p_near_zero(x) : log(x + 1); }

  static Real asinh(double x) {
    if (x > kHugeArgument) return log(x) + constant(kLn2);
    const Real square = Real(x) * x;
    return log1p(square / (square_root(square + 1) + 1) + x);
  }
  static Real acosh(double x) {
    if (x > kHugeArgument) return asinh(x);
    const Real excess = Real(x) - 1;
    return log1p(excess + square_root(excess * (excess + 2)));
  }
  static Real atanh(double x) { return log1p(Real(2 * x) / (Real(1) - x)) * 0.5; }

  static double pow(double x, double y) {
    if (x == 1 || y == 0) return 1;
    if (std::isnan(x) || std::isnan(y)) return kNoResult;
    if (!std::signbit(x)) return pow_of_magnitude(x, y);
    const bool is_whole = y == std::floor(y), is_odd = is_whole && y / 2 != std::floor(y / 2);
    if (!is_whole && x != 0 && x != -kInfinite) return kNoResult;
    return (is_odd ? -1 : 1) * pow_of_magnitude(-x, y);
  }

  // x^y = 2^(y log2 x).
  static double pow_of_magnitude(double x, double y) {
    if (x == 1) return 1;
    if (x != 0 && x != kInfinite) {
      const Real logarithm = log2(x);
      if (std::fabs(rounded(logarithm) * y) < kExponentLimit) return rounded(exp2(logarithm * y));
    }
    return (x > 1) == (y > 0) ? kInfinite : 0;
  }

  // Trigonometric functions.

  static ReducedAngle<Real> reduce(double angle) {
    if (kIsPrecise || angle > 0x1p20) {
      const auto [quadrant, rest] = reduce_angle_exactly(angle);
      return {quadrant, constant(rest)};
    }
    // Cody and Waite's method: pi/2 is cut into pieces, and the first two are so short that their
    // multiples are exact.
    const double turns = nearest_integer(angle * (1 / kHalfPi.high));
    return {static_cast<u32>(turns), angle - turns * 0x1.921fb544p+0 - turns * 0x1.0b4611ap-34 -
                                         turns * 0x1.898cc51701b84p-64};
  }

  // In an even quadrant this sums the sine's series, x - x^3/3! + ..., and in an odd one the
  // cosine's, 1 - x^2/2! + .... Tables pick between them, because a branch would be unpredictable.
  static Real sin(ReducedAngle<Real> angle) {
    const u32 is_odd = angle.quadrant & 1;
    const Real factors[] = {angle.rest, 1, -angle.rest, -1};
    return factors[angle.quadrant & 3] *
           series<(kIsPrecise ? 12 : 8), 2>(-angle.rest * angle.rest,
                                            &kInverseFactorials[1 - is_odd]);
  }
  static Real cos(ReducedAngle<Real> angle) { return sin({angle.quadrant + 1, angle.rest}); }
  static Real tan(ReducedAngle<Real> angle) { return sin(angle) / cos(angle); }

  // atan(x) = x - x^3/3 + x^5/5 - ..., for x from 0 to 1. Halving the angle twice first makes the
  // series converge quickly.
  static Real atan_up_to_one(Real x) {
    for (int i = 0; i < 2; ++i) x = x / (square_root(x * x + 1) + 1);
    return x * series<(kIsPrecise ? 18 : 12)>(-x * x, kInverseOdds.data()) * 4;
  }

  // The angle of the point (x, y) in the first quadrant.
  static Real angle_of(Real y, Real x) {
    return rounded(y) <= rounded(x) ? atan_up_to_one(y / x)
                                    : constant(kHalfPi) - atan_up_to_one(x / y);
  }
  static Real supplement(Real angle) { return constant(kHalfPi) * 2 - angle; }
  // sqrt(1 - x^2), with no cancellation near 1.
  static Real other_leg(double x) { return square_root((Real(1) - x) * (Real(1) + x)); }

  static Real acos(double x) {
    const Real angle = angle_of(other_leg(x), std::fabs(x));
    return x < 0 ? supplement(angle) : angle;
  }

  static double atan2(double y, double x) {
    double rise = std::fabs(y), run = std::fabs(x);
    if (rise == kInfinite || run == kInfinite) {
      rise = rise == kInfinite ? 1 : 0;
      run = run == kInfinite ? 1 : 0;
    }
    Real angle = rise == 0 ? 0 : run == 0 ? kInfinite : rise / run;
    // A tiny angle equals its tangent. For the others, scaling keeps DoubleDouble within its range.
    if (rounded(angle) > 0x1p-60) {
      const int exponent = std::ilogb(std::max(rise, run));
      angle = angle_of(times_power_of_two(rise, -exponent), times_power_of_two(run, -exponent));
    }
    return std::copysign(rounded(std::signbit(x) ? supplement(angle) : angle), y);
  }
};

SHALE_NOINLINE double compute_precisely(Op op, double x, double y) {
  return ElementaryFunctions<DoubleDouble>::compute(op, x, y);
}

}  // namespace

double elementary_function(Op op, double x, double y, Scalar format) {
  if (format == Scalar::F64) return compute_precisely(op, x, y);
  constexpr double kErrorBound = 0x1p-40;
  const double estimate = ElementaryFunctions<double>::compute(op, x, y);
  const bool is_settled = encode_float(estimate * (1 - kErrorBound), format) ==
                          encode_float(estimate * (1 + kErrorBound), format);
  return is_settled ? estimate : compute_precisely(op, x, y);
}

template <Op op>
SHALE_FLATTEN float elementary_float(float x, float y) {
  return static_cast<float>(elementary_function(op, x, y, Scalar::F32));
}

template float elementary_float<Op::GlslSin>(float, float);
template float elementary_float<Op::GlslCos>(float, float);
template float elementary_float<Op::GlslExp>(float, float);
template float elementary_float<Op::GlslExp2>(float, float);
template float elementary_float<Op::GlslLog>(float, float);
template float elementary_float<Op::GlslLog2>(float, float);
template float elementary_float<Op::GlslPow>(float, float);

double approximate_log2(double x) {
  return ElementaryFunctions<double>::compute(Op::GlslLog2, x, 0);
}

}  // namespace shale::eval
