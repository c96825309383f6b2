#pragma once

#include "base/wide.h"
#include "eval/scalar.h"

// Sums of products of a shader's integers, held in 128-bit two's complement until they saturate.
namespace shale::eval {

constexpr U128 widened(u64 bits, Scalar scalar, bool is_signed) {
  const i64 extended = sign_extend(bits, scalar);
  return is_signed && extended < 0 ? U128{~u64{0}, static_cast<u64>(extended)} : U128{0, bits};
}

constexpr U128 wrapping_product(U128 a, U128 b) {
  return multiply_wide(a.low, b.low) + U128{a.high * b.low + a.low * b.high, 0};
}

// Clamps `value` to the signed or the unsigned range of an integer as wide as `scalar`.
constexpr u64 saturated(U128 value, Scalar scalar, bool is_signed) {
  const u64 largest = truncate_bits(~u64{0}, scalar) >> (is_signed ? 1 : 0);
  if (value.high >> 63 == 0) return value > U128{0, largest} ? largest : value.low;
  if (!is_signed) return 0;
  return truncate_bits(value < U128{~u64{0}, ~largest} ? ~largest : value.low, scalar);
}

}  // namespace shale::eval
