#pragma once

#include <cfloat>
#include <cmath>

// Real numbers with about 104 bits of precision, each held as the sum of two doubles.
//
// The rounding error of a double's sum or product is itself a double, and a few more operations
// recover it exactly (Knuth's two-sum, Dekker's product). That only works if every operation is
// rounded to a double on its own, so the build turns off fused multiply-adds.
namespace shale::eval {

static_assert(FLT_EVAL_METHOD == 0, "intermediate results must not have extra precision");

// Magnitudes must stay below 2^995, or splitting a factor overflows.
struct DoubleDouble {
  constexpr DoubleDouble(double rounded = 0, double rest = 0) : high(rounded), low(rest) {}
  constexpr explicit operator double() const { return high; }

  double high;  // the value, rounded to a double
  double low;   // what that rounding lost
};

constexpr DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b, part_of_b = sum - a;
  return {sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

// A cheaper `exact_sum`, for a first term whose magnitude is at least that of the second.
constexpr DoubleDouble exact_ordered_sum(double larger, double smaller) {
  const double sum = larger + smaller;
  return {sum, smaller - (sum - larger)};
}

// Splits each factor into halves of 26 bits, whose products are exact.
constexpr DoubleDouble exact_product(double a, double b) {
  const auto upper_half = [](double value) {
    const double spread = value * (0x1p27 + 1);
    return spread - (spread - value);
  };
  const double a1 = upper_half(a), a2 = a - a1, b1 = upper_half(b), b2 = b - b1, product = a * b;
  return {product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2};
}

constexpr DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }

constexpr DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble highs = exact_sum(a.high, b.high), lows = exact_sum(a.low, b.low);
  const DoubleDouble sum = exact_ordered_sum(highs.high, highs.low + lows.high);
  return exact_ordered_sum(sum.high, sum.low + lows.low);
}

constexpr DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

constexpr DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble product = exact_product(a.high, b.high);
  return exact_ordered_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

// Long division with two digits, each a double.
constexpr DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
  const double first = a.high / b.high;
  return exact_ordered_sum(first, (a - b * first).high / b.high);
}

// One step of Newton's method, from the root of the high part.
inline DoubleDouble square_root(DoubleDouble a) {
  const double root = std::sqrt(a.high);
  if (root == 0) return 0;
  return exact_ordered_sum(root, (a - exact_product(root, root)).high / (2 * root));
}

}  // namespace shale::eval
