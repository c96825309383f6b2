#pragma once

#include <cstring>

#include "job/job.h"

// Numbers in memory, in texels and in text.
namespace shale::jobs {

// A copy of a fixed size is one instruction; any other is a call.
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

// One channel as a shader sees it. One that the format lacks is 0, or 1 for alpha.
double read_real(const u8* texel, Format format, u32 channel);
u64 read_channel(const u8* texel, Format format, u32 channel, Scalar wanted);
void write_channel(u8* texel, Format format, u32 channel, Scalar given, u64 bits);

// Whole numbers are converted; others are rounded.
std::vector<u8> pack(std::span<const double> values, Scalar scalar);

// As GLSL calls it: float, uint8_t.
std::string_view scalar_name(Scalar scalar);
// The shortest text that gives the same bits again; "nan", "inf" and "-inf" for those.
std::string number_text(u64 bits, Scalar scalar);
// None if the text is no such number, or does not fit.
std::optional<u64> parse_number(std::string_view text, Scalar scalar);

// How many floats apart they are. NaNs are equal, and infinitely far from the rest.
u64 ulps_between(u64 a, u64 b, Scalar format);

// Its name in SPIR-V, or else its number.
std::string enumerant_text(spv::OperandKind kind, u32 value);

// "2", "2.1", "Position", "ClipDistance.4".
std::string slot_text(Slot slot);
std::optional<Slot> parse_slot(std::string_view text);

}  // namespace shale::jobs
