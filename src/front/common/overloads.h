#pragma once

#include <optional>

#include "base/small_vector.h"

namespace shale::builtins {

// How far an argument is from a parameter; a lower rank is a better match.
using Rank = u8;
constexpr Rank kExact = 0;
constexpr Rank kNoMatch = 0xFF;

// Picks the candidate that is no worse than each other one for every argument, and better for one.
class OverloadChooser {
 public:
  explicit OverloadChooser(u32 argument_count) : argument_count_(argument_count) {}

  template <class RankOf>
  void consider(u32 candidate, RankOf rank_of_argument) {
    for (u32 i = 0; i < argument_count_; ++i) {
      const Rank rank = rank_of_argument(i);
      if (rank != kNoMatch) {
        ranks_.push_back(rank);
        continue;
      }
      for (; i != 0; --i) ranks_.pop_back();
      return;
    }
    viable_.push_back(candidate);
  }

  std::span<const u32> viable() const { return viable_; }

  // None when no candidate is viable, or no single one is best.
  std::optional<u32> best() const {
    if (viable_.empty()) return std::nullopt;
    u32 leader = 0;
    for (u32 i = 1; i < viable_.size(); ++i) leader = beats(i, leader) ? i : leader;
    for (u32 i = 0; i < viable_.size(); ++i) {
      if (i != leader && !beats(leader, i)) return std::nullopt;
    }
    return viable_[leader];
  }

 private:
  bool beats(u32 a, u32 b) const {
    bool better = false;
    for (u32 i = 0; i < argument_count_; ++i) {
      const Rank ours = ranks_[a * argument_count_ + i], theirs = ranks_[b * argument_count_ + i];
      if (ours > theirs) return false;
      better = better || ours < theirs;
    }
    return better;
  }

  u32 argument_count_;
  SmallVector<u32, 16> viable_;
  SmallVector<Rank, 64> ranks_;
};

}  // namespace shale::builtins
