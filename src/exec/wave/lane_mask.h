#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "exec/interface.h"

// Sets of lanes.
namespace shale::exec {

// One bit for each lane of a wave.
class LaneMask {
 public:
  constexpr LaneMask() = default;

  static constexpr LaneMask of(u32 lane) { return shifted(1, lane); }
  // The lanes from 0 up to, but not including, `count`.
  static constexpr LaneMask first(u32 count) {
    const auto ones = [](u32 bits) { return bits >= 64 ? ~u64{0} : (u64{1} << bits) - 1; };
    return {ones(count), count > 64 ? ones(count - 64) : 0};
  }
  static constexpr LaneMask quad_of(u32 lane) { return shifted(0xF, lane & ~3U); }
  // A ballot holds a mask as four words. This is the mask that has `bits` in word `index`.
  static constexpr LaneMask from_word(u32 index, u32 bits) { return shifted(bits, index * 32); }
  constexpr u32 word(u32 index) const {
    return static_cast<u32>((index < 2 ? low_ : high_) >> index % 2 * 32);
  }

  constexpr bool any() const { return (low_ | high_) != 0; }
  constexpr bool none() const { return !any(); }
  constexpr bool has(u32 lane) const { return ((lane < 64 ? low_ : high_) >> lane % 64 & 1) != 0; }
  constexpr u32 count() const {
    return static_cast<u32>(std::popcount(low_) + (high_ != 0 ? std::popcount(high_) : 0));
  }
  // For an empty mask, these return a number that is out of range.
  constexpr u32 lowest() const {
    return static_cast<u32>(low_ != 0 ? std::countr_zero(low_) : 64 + std::countr_zero(high_));
  }
  constexpr u32 highest() const {
    return static_cast<u32>(high_ != 0 ? 127 - std::countl_zero(high_)
                                       : 63 - std::countl_zero(low_));
  }

  constexpr bool operator==(const LaneMask&) const = default;
  constexpr LaneMask operator~() const { return {~low_, ~high_}; }
  constexpr LaneMask operator&(LaneMask other) const {
    return {low_ & other.low_, high_ & other.high_};
  }
  constexpr LaneMask operator|(LaneMask other) const {
    return {low_ | other.low_, high_ | other.high_};
  }
  constexpr LaneMask& operator&=(LaneMask other) { return *this = *this & other; }
  constexpr LaneMask& operator|=(LaneMask other) { return *this = *this | other; }

 private:
  friend class Lanes;
  static_assert(kMostWaveSize == 128);

  constexpr LaneMask(u64 low, u64 high) : low_(low), high_(high) {}
  // `bits` must not cross from one half to the other.
  static constexpr LaneMask shifted(u64 bits, u32 lane) {
    return lane < 64 ? LaneMask{bits << lane, 0} : LaneMask{0, bits << lane % 64};
  }

  u64 low_ = 0, high_ = 0;
};

// The lanes of a mask as a list, for a loop: `for (const u32 lane : Lanes(mask))`.
class Lanes {
 public:
  explicit Lanes(LaneMask mask, bool reversed = false) {
    append(mask.low_, 0);
    append(mask.high_, 64);
    if (reversed) std::reverse(list_.begin(), list_.begin() + count_);
  }
  const u8* begin() const { return list_.data(); }
  const u8* end() const { return list_.data() + count_; }

 private:
  void append(u64 bits, int first_lane) {
    for (; bits != 0; bits &= bits - 1)
      list_[count_++] = static_cast<u8>(first_lane + std::countr_zero(bits));
  }

  std::array<u8, kMostWaveSize> list_;
  u32 count_ = 0;
};

// A mask can also be one word for each lane, which is the form that vectorized loops need.

// Writes all ones for each lane that is in the mask, and zero for the others. It writes
// `wave_size` words, rounded up to a multiple of 32.
void expand_mask(LaneMask mask, u32 wave_size, u32* words);
// Returns the lanes whose word is not zero.
LaneMask nonzero_lanes(const u32* words, u32 wave_size);

}  // namespace shale::exec
