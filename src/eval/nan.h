#pragma once

#include <cmath>
#include <span>

#include "eval/evaluate.h"

// Which NaN an operation gives. IEEE 754 leaves the sign and the payload open, and processors
// differ, so we choose what x86 does: the result is the first NaN operand, made quiet. With no such
// operand, as in 0/0, the result is a quiet NaN with its sign bit set and no payload.
namespace shale::eval {

inline bool is_nan(Lane value) {
  return is_float(value.scalar) && std::isnan(decode_float(value.bits, value.scalar));
}

// Returns the bits for a NaN that an operation computed from `operands`.
u64 nan_result(std::span<const Lane> operands, Scalar format);

// Like `encode_float`, but every NaN becomes the same one. It is for computed values that have no
// simple list of operands, such as a filtered texel.
inline u64 encode_canonical(double value, Scalar format) {
  if (!std::isnan(value)) return encode_float(value, format);
  const u64 magnitude_mask = truncate_bits(~u64{0}, format) >> 1;
  return nan_result({}, format) & magnitude_mask;
}

}  // namespace shale::eval
