#pragma once

#include <compare>

#include "base/integers.h"

// 128-bit arithmetic, which standard C++ has no type for.
namespace shale {

// An unsigned integer that wraps around, so it also adds and subtracts in two's complement.
struct U128 {
  friend constexpr auto operator<=>(const U128&, const U128&) = default;
  friend constexpr U128 operator+(U128 a, U128 b) {
    const u64 sum = a.low + b.low;
    return {a.high + b.high + (sum < a.low ? 1 : 0), sum};
  }
  friend constexpr U128 operator-(U128 a, U128 b) {
    return {a.high - b.high - (a.low < b.low ? 1 : 0), a.low - b.low};
  }

  u64 high = 0, low = 0;
};

// The full product, from the four products of the 32-bit halves.
constexpr U128 multiply_by_halves(u64 a, u64 b) {
  const u64 a_low = a & 0xFFFFFFFF, a_high = a >> 32, b_low = b & 0xFFFFFFFF, b_high = b >> 32;
  const u64 first = a_high * b_low + (a_low * b_low >> 32);
  const u64 second = a_low * b_high + (first & 0xFFFFFFFF);
  return {a_high * b_high + (first >> 32) + (second >> 32), a * b};
}

// The full product. The interner's hash uses it, so it uses the compiler's 128-bit type where there
// is one, and then takes one instruction.
constexpr U128 multiply_wide(u64 a, u64 b) {
#ifdef __SIZEOF_INT128__
  const __uint128_t product = __uint128_t{a} * b;
  return {static_cast<u64>(product >> 64), static_cast<u64>(product)};
#else
  return multiply_by_halves(a, b);
#endif
}

// The full product of two signed numbers, in two's complement.
constexpr U128 multiply_wide_signed(i64 a, i64 b) {
  const auto a_bits = static_cast<u64>(a), b_bits = static_cast<u64>(b);
  U128 product = multiply_wide(a_bits, b_bits);
  product.high -= (a < 0 ? b_bits : 0) + (b < 0 ? a_bits : 0);
  return product;
}

}  // namespace shale
