#pragma once

#include <cstring>

#include "exec/job.h"

// Numbers in memory, in texels and in text.
namespace shale::exec {

inline u64 load_bits(const u8* bytes, Scalar scalar) {
  u64 bits = 0;
  stored_size(scalar) == 4 ? std::memcpy(&bits, bytes, 4)
                           : std::memcpy(&bits, bytes, stored_size(scalar));
  return scalar == Scalar::Bool ? u64{bits != 0} : truncate_bits(bits, scalar);
}

inline void store_bits(u8* bytes, Scalar scalar, u64 bits) {
  stored_size(scalar) == 4 ? std::memcpy(bytes, &bits, 4)
                           : std::memcpy(bytes, &bits, stored_size(scalar));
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

// "2", "2.1", "Position", "ClipDistance.4".
std::string slot_text(Slot slot);
std::optional<Slot> parse_slot(std::string_view text);

}  // namespace shale::exec
