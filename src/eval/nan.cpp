#include "eval/nan.h"

#include <algorithm>
#include <limits>

namespace shale::eval {

u64 nan_result(std::span<const Lane> operands, Scalar format) {
  constexpr u32 kExtraBitsOfDouble = 52 - 23;
  constexpr u64 kPayloadOfDouble = (u64{1} << 51) - 1;
  u64 sign = 1, payload = 0;
  if (const auto source = std::ranges::find_if(operands, is_nan); source != operands.end()) {
    const auto [from, bits] = *source;
    sign = from == Scalar::UE8M0 ? 0 : bits >> (bit_width(from) - 1);
    // The narrow formats keep no payload.
    if (from == Scalar::F64) payload = bits & kPayloadOfDouble;
    if (from == Scalar::F32) payload = bits << kExtraBitsOfDouble & kPayloadOfDouble;
  }
  if (format == Scalar::F64) return sign << 63 | u64{0x7FF8} << 48 | payload;
  if (format == Scalar::F32) return sign << 31 | 0x7FC00000 | payload >> kExtraBitsOfDouble;
  return encode_narrow_float(
      std::copysign(std::numeric_limits<double>::quiet_NaN(), sign != 0 ? -1.0 : 1.0), format);
}

}  // namespace shale::eval
