// Our own sin, pow and so on, with the C library's long double functions as the oracle.
#include "eval/elementary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>
#include <random>
#include <span>
#include <vector>

namespace shale::eval {
namespace {

struct Oracle {
  Op op;
  long double (*compute)(long double x, long double y);
};

#define SHALE_UNARY(op, name)                                       \
  {                                                                 \
    Op::op, [](long double x, long double) { return std::name(x); } \
  }
#define SHALE_BINARY(op, name)                                           \
  {                                                                      \
    Op::op, [](long double x, long double y) { return std::name(x, y); } \
  }
constexpr Oracle kOracles[] = {
    SHALE_UNARY(GlslSin, sin),     SHALE_UNARY(GlslCos, cos),      SHALE_UNARY(GlslTan, tan),
    SHALE_UNARY(GlslAsin, asin),   SHALE_UNARY(GlslAcos, acos),    SHALE_UNARY(GlslAtan, atan),
    SHALE_UNARY(GlslSinh, sinh),   SHALE_UNARY(GlslCosh, cosh),    SHALE_UNARY(GlslTanh, tanh),
    SHALE_UNARY(GlslAsinh, asinh), SHALE_UNARY(GlslAcosh, acosh),  SHALE_UNARY(GlslAtanh, atanh),
    SHALE_UNARY(GlslExp, exp),     SHALE_UNARY(GlslExp2, exp2),    SHALE_UNARY(GlslLog, log),
    SHALE_UNARY(GlslLog2, log2),   SHALE_BINARY(GlslAtan2, atan2), SHALE_BINARY(GlslPow, pow)};
#undef SHALE_UNARY
#undef SHALE_BINARY

// Floats and halves must be correctly rounded. A double may round the other way if the exact result
// is almost a tie, or if it is subnormal and so is rounded twice.
testing::AssertionResult agrees_with(const Oracle& oracle, double x, double y, Scalar format) {
  x = decode_float(encode_float(x, format), format);
  y = decode_float(encode_float(y, format), format);
  const long double exact = oracle.compute(x, y);
  const auto wanted = static_cast<double>(exact);
  const double ours = elementary_function(oracle.op, x, y, format);
  constexpr long double kMostUlps = LDBL_MANT_DIG > DBL_MANT_DIG ? 0.505L : 2;
  if (std::isnan(wanted) ? std::isnan(ours)
                         : encode_float(ours, format) == encode_float(wanted, format))
    return testing::AssertionSuccess();
  if (format == Scalar::F64 && std::isfinite(wanted) && wanted != 0 &&
      std::fabs(ours - exact) <=
          std::max<long double>(std::ldexp(kMostUlps, std::ilogb(wanted) - 52), DBL_TRUE_MIN))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << grammar_of(oracle.op).name() << '(' << x << ", " << y << ") in " << bit_width(format)
         << " bits is " << ours << ", not " << wanted;
}

double any_argument(std::mt19937_64& random) {
  const u64 bits = random(), choice = random();
  const double unit = static_cast<double>(static_cast<i64>(bits)) * 0x1p-63;
  const auto shift = static_cast<int>(choice >> 58);
  switch (choice % 6) {
    case 0: return decode_float(bits, Scalar::F64);
    case 1: return decode_float(bits >> 32, Scalar::F32);
    case 2: return unit;
    case 3: return std::ldexp(unit, shift / 2);
    case 4: return 1 + std::ldexp(unit, -shift);
    default: return unit * 100;
  }
}

TEST(ElementaryFunctions, AreCorrectlyRoundedForArgumentsOfEverySize) {
  std::mt19937_64 random(1);
  for (const Oracle& oracle : kOracles) {
    for (u32 round = 0; round < 2000; ++round) {
      const double x = any_argument(random), y = any_argument(random);
      for (const Scalar format : {Scalar::F16, Scalar::F32, Scalar::F64})
        ASSERT_TRUE(agrees_with(oracle, x, y, format));
    }
  }
}

TEST(ElementaryFunctions, HaveTheSpecialCasesOfC) {
  std::vector<double> values{std::numeric_limits<double>::quiet_NaN()};
  for (const double value : {0.0, DBL_TRUE_MIN, DBL_MIN, 0x1p-149, 0.5, 1.0, 2.0, 3.0, 88.75, 709.5,
                             710.25, 745.0, 1024.0, 0x1p53, DBL_MAX, HUGE_VAL})
    values.insert(values.end(), {value, -value});
  for (const Oracle& oracle : kOracles) {
    const bool is_binary = oracle.op == Op::GlslPow || oracle.op == Op::GlslAtan2;
    for (const double x : values) {
      for (const double y : is_binary ? values : std::vector{0.0}) {
        EXPECT_TRUE(agrees_with(oracle, x, y, Scalar::F32));
        EXPECT_TRUE(agrees_with(oracle, x, y, Scalar::F64));
      }
    }
  }
}

TEST(ElementaryFunctions, ReduceAnglesThatAreAlmostMultiplesOfHalfPi) {
  for (const Oracle& oracle : std::span(kOracles).first(3)) {
    // No double is closer to such a multiple than this one.
    EXPECT_TRUE(agrees_with(oracle, std::ldexp(6381956970095103.0, 797), 0, Scalar::F64));
    for (u32 turns = 1; turns < 1U << 24; turns += turns / 16 + 1) {
      EXPECT_TRUE(agrees_with(oracle, turns * std::acos(0.0), 0, Scalar::F32));
      EXPECT_TRUE(agrees_with(oracle, turns * std::acos(0.0), 0, Scalar::F64));
    }
  }
}

TEST(ElementaryFunctions, GiveExactResultsExactly) {
  double power = 1;
  for (int n = 0; n <= 22; ++n, power *= 10)
    EXPECT_EQ(elementary_function(Op::GlslPow, 10, n, Scalar::F64), power);
  for (int n = -1074; n < 1024; n += 7) {
    EXPECT_EQ(elementary_function(Op::GlslExp2, n, 0, Scalar::F64), std::ldexp(1.0, n));
    EXPECT_EQ(elementary_function(Op::GlslLog2, std::ldexp(1.0, n), 0, Scalar::F64), n);
    EXPECT_EQ(approximate_log2(std::ldexp(1.0, n)), n);
  }
  // Each of these squares lies exactly between two floats.
  for (int root = 4097; root < 5700; root += 2)
    EXPECT_EQ(elementary_function(Op::GlslPow, root, 2, Scalar::F32), root * root);
}

}  // namespace
}  // namespace shale::eval
