// Overload resolution: choosing the best of the functions that can take a call's arguments.
#pragma once

#include <optional>
#include <span>

#include "base/small_vector.h"

namespace shale::front {

// The language gives each candidate `rank_count` ranks, where a lower rank is a better match. One
// candidate beats another if none of its ranks is worse and at least one is better.
//
// GLSL ranks each argument on its own. With the ranks (0, 1), (1, 0) and (1, 1), the first two
// candidates beat the third but not each other, so the call is ambiguous. HLSL gives the whole call
// one rank, so only equal ranks are ambiguous.
template <class Candidate, class Rank>
class OverloadChooser {
 public:
  explicit OverloadChooser(u32 rank_count) : rank_count_(rank_count) {}

  // `rank_of(i)` gives the candidate's i-th rank, or nullopt if the candidate cannot take the call.
  template <class RankOf>
  void consider(Candidate candidate, RankOf rank_of) {
    for (u32 i = 0; i < rank_count_; ++i) {
      const std::optional<Rank> rank = rank_of(i);
      if (rank) {
        ranks_.push_back(*rank);
        continue;
      }
      for (; i != 0; --i) ranks_.pop_back();
      return;
    }
    viable_.push_back(candidate);
    if (beats(viable_.size() - 1, leader_)) leader_ = viable_.size() - 1;
  }

  // The candidates that can take the call, in the order in which they were considered.
  std::span<const Candidate> viable() const { return viable_; }

  // The best candidate so far, followed by the candidates that it does not beat. The result is
  // empty if nothing matches, and has more than one entry if the call is ambiguous.
  SmallVector<Candidate> best() const {
    SmallVector<Candidate> best;
    if (!viable_.empty()) best.push_back(viable_[leader_]);
    for (u32 i = 0; i < viable_.size(); ++i) {
      if (i != leader_ && !beats(leader_, i)) best.push_back(viable_[i]);
    }
    return best;
  }
  // The ranks of the first entry of `best()`. There must be a viable candidate.
  std::span<const Rank> best_ranks() const {
    return {ranks_.data() + leader_ * rank_count_, rank_count_};
  }

 private:
  bool beats(u32 a, u32 b) const {
    bool is_better = false;
    for (u32 i = 0; i < rank_count_; ++i) {
      const Rank &ours = ranks_[a * rank_count_ + i], &theirs = ranks_[b * rank_count_ + i];
      if (theirs < ours) return false;
      is_better = is_better || ours < theirs;
    }
    return is_better;
  }

  u32 rank_count_;
  u32 leader_ = 0;  // the index in `viable_` of the best candidate so far
  SmallVector<Candidate, 16> viable_;
  SmallVector<Rank, sizeof(Rank) == 1 ? 64 : 4> ranks_;  // `rank_count_` per viable candidate
};

}  // namespace shale::front
