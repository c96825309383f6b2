#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "job/job.h"

// Reads and writes scalars in memory, in texels and as text.
namespace shale::jobs {

// Each size has its own memcpy, because a copy of a constant size is one instruction.
inline u64 load_bits(const u8* bytes, Scalar scalar) {
  const auto load = [&](auto value) -> u64 {
    std::memcpy(&value, bytes, sizeof value);
    return value;
  };
  const u32 size = stored_size(scalar);
  const u64 bits = size == 4   ? load(u32{})
                   : size == 2 ? load(u16{})
                   : size == 8 ? load(u64{})
                               : *bytes;
  return scalar == Scalar::Bool ? u64{bits != 0} : truncate_bits(bits, scalar);
}

inline void store_bits(u8* bytes, Scalar scalar, u64 bits) {
  switch (stored_size(scalar)) {
    case 1: std::memcpy(bytes, &bits, 1); break;
    case 2: std::memcpy(bytes, &bits, 2); break;
    case 4: std::memcpy(bytes, &bits, 4); break;
    case 8: std::memcpy(bytes, &bits, 8); break;
    default: break;
  }
}

// These convert one channel between a texel's format and the shader's type. A channel that the
// format lacks reads as 0, or as 1 if it is alpha.
double read_real(const u8* texel, Format format, u32 channel);
u64 read_channel(const u8* texel, Format format, u32 channel, Scalar wanted);
void write_channel(u8* texel, Format format, u32 channel, Scalar given, u64 bits);

// Returns the values as an array of `scalar`. Floats are rounded, and integers are truncated.
std::vector<u8> pack(std::span<const double> values, Scalar scalar);

// Returns GLSL's name for the type, such as "float" or "uint8_t".
std::string_view scalar_name(Scalar scalar);
// Returns the shortest text that parses to the same bits, or "nan", "inf" or "-inf".
std::string number_text(u64 bits, Scalar scalar);
// Returns nothing if the text is not a number of that type, or is out of its range.
std::optional<u64> parse_number(std::string_view text, Scalar scalar);

// Returns the distance between two floats in units in the last place. Two NaNs are 0 apart, and a
// NaN is the maximum distance from any number.
u64 ulps_between(u64 a, u64 b, Scalar format);

// A slot as text, such as "2", "2.1", "Position" or "ClipDistance.4".
std::string slot_text(Slot slot);
std::optional<Slot> parse_slot(std::string_view text);

}  // namespace shale::jobs
