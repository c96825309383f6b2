#include "eval/scalar.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace shale {
namespace {

// A floating-point format of 16 bits or fewer. The bit patterns `largest`, `overflow` and `nan`
// leave out the sign bit.
struct NarrowFormat {
  int fraction_bits;
  int bias;
  u64 largest;   // the largest finite magnitude
  u64 overflow;  // what anything larger becomes
  u64 nan;
  bool has_infinity;
};

NarrowFormat narrow_format(Scalar format) {
  switch (format) {
    case Scalar::F16: return {10, 15, 0x7BFF, 0x7C00, 0x7E00, true};
    case Scalar::BF16: return {7, 127, 0x7F7F, 0x7F80, 0x7FC0, true};
    case Scalar::E5M2: return {2, 15, 0x7B, 0x7C, 0x7E, true};
    case Scalar::E4M3: return {3, 7, 0x7E, 0x7F, 0x7F, false};
    case Scalar::E3M2: return {2, 3, 0x1F, 0x1F, 0x1F, false};
    case Scalar::E2M3: return {3, 1, 0x1F, 0x1F, 0x1F, false};
    default: return {1, 1, 0x7, 0x7, 0x7, false};
  }
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52);
}

u64 sign_bit(Scalar format) { return (truncate_bits(~u64{0}, format) >> 1) + 1; }

// MXInt8 is a two's complement number with six bits after the point. UE8M0 is an exponent alone.
constexpr double kMXInt8Scale = 64;
constexpr int kUE8M0Bias = 127;
constexpr u64 kUE8M0NaN = 0xFF;

u64 encode_mxint8(double value) {
  const double scaled = std::isnan(value) ? 0 : std::clamp(value * kMXInt8Scale, -127.0, 127.0);
  return truncate_bits(static_cast<u64>(std::llround(scaled)), Scalar::MXInt8);
}

// Rounds down, as glslang does.
u64 encode_ue8m0(double value) {
  if (std::isnan(value)) return kUE8M0NaN;
  return value <= 0 ? 0 : std::clamp(std::ilogb(value), -kUE8M0Bias, kUE8M0Bias + 1) + kUE8M0Bias;
}

}  // namespace

double decode_narrow_float(u64 bits, Scalar format) {
  if (format == Scalar::MXInt8)
    return static_cast<double>(sign_extend(bits, format)) / kMXInt8Scale;
  if (format == Scalar::UE8M0) {
    return bits == kUE8M0NaN ? std::numeric_limits<double>::quiet_NaN()
                             : power_of_two(static_cast<int>(bits) - kUE8M0Bias);
  }
  const NarrowFormat narrow = narrow_format(format);
  const u64 magnitude = bits & ~sign_bit(format);
  double value = std::numeric_limits<double>::quiet_NaN();
  if (magnitude <= narrow.largest) {
    const int exponent = std::max(static_cast<int>(magnitude >> narrow.fraction_bits), 1);
    const u64 significand = magnitude - (static_cast<u64>(exponent - 1) << narrow.fraction_bits);
    value = static_cast<double>(significand) *
            power_of_two(exponent - narrow.bias - narrow.fraction_bits);
  } else if (narrow.has_infinity && magnitude == narrow.overflow) {
    value = std::numeric_limits<double>::infinity();
  }
  return magnitude == bits ? value : -value;
}

u64 encode_narrow_float(double value, Scalar format) {
  if (format == Scalar::MXInt8) return encode_mxint8(value);
  if (format == Scalar::UE8M0) return encode_ue8m0(value);
  const NarrowFormat narrow = narrow_format(format);
  const u64 sign = std::signbit(value) ? sign_bit(format) : 0;
  if (std::isnan(value)) return sign | narrow.nan;
  if (std::isinf(value)) return sign | narrow.overflow;
  if (value == 0) return sign;
  const int exponent =
      std::max(static_cast<int>(std::bit_cast<u64>(value) >> 52 & 0x7FF) - 1023, 1 - narrow.bias);
  // A sum with 2^52 has no bits left for a fraction, so it rounds.
  const double significand =
      std::fabs(value) * power_of_two(narrow.fraction_bits - exponent) + 0x1p52 - 0x1p52;
  // A significand that rounds up to the next power of two carries into the exponent.
  const u64 magnitude = (static_cast<u64>(exponent + narrow.bias - 1) << narrow.fraction_bits) +
                        static_cast<u64>(significand);
  return sign | (magnitude > narrow.largest ? narrow.overflow : magnitude);
}

}  // namespace shale
