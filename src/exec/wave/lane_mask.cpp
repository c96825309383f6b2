#include "exec/wave/lane_mask.h"

namespace shale::exec {
namespace {

// A table, because the oldest vector instructions cannot shift each element by its own amount.
constexpr auto kBitOfLane = [] {
  std::array<u32, 32> bits{};
  for (u32 i = 0; i < bits.size(); ++i) bits[i] = 1U << i;
  return bits;
}();

}  // namespace

void expand_mask(LaneMask mask, u32 wave_size, u32* words) {
  for (size_t first = 0; first < wave_size; first += 32) {
    const u32 bits = mask.word(static_cast<u32>(first / 32));
    for (size_t i = 0; i < 32; ++i) words[first + i] = (bits & kBitOfLane[i]) != 0 ? ~0U : 0;
  }
}

LaneMask nonzero_lanes(const u32* words, u32 wave_size) {
  LaneMask mask;
  for (u32 first = 0; first < wave_size; first += 32) {
    u32 bits = 0;
    for (size_t i = 0, count = std::min(wave_size, 32U); i < count; ++i)
      bits |= (0 - u32{words[first + i] != 0}) & kBitOfLane[i];
    mask |= LaneMask::from_word(first / 32, bits);
  }
  return mask;
}

}  // namespace shale::exec
