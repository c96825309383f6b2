#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "exec/wave/lane_mask.h"

// Which lanes of a wave are running, and where the others wait.
//
// There is no stack of masks. A lane that branches away waits at a join, and the wave visits the
// joins in the order of the code. For `if (c) A; else B; C;` that is:
//
//   branch(c, else)  the lanes with a false `c` wait at `else`, and the others run A
//   jump(end)        those lanes now wait at `end`
//   join(else)       the lanes that wait at `else` run B
//   jump(end)
//   join(end)        all lanes run C together
namespace shale::exec {

class ControlFlow {
 public:
  // With `reverses`, lanes take their turns from the last to the first.
  ControlFlow(u32 wave_size, u32 join_count, bool reverses)
      : wave_size_(wave_size), reverses_(reverses), waiting_(join_count) {}

  void start(LaneMask lanes, LaneMask helpers) {
    active_ = launched_ = lanes;
    helpers_ = helpers;
    killed_ = {};
  }

  u32 wave_size() const { return wave_size_; }
  LaneMask launched() const { return launched_; }
  LaneMask active() const { return active_; }
  // Helper invocations only feed derivatives. Their stores and outputs are dropped.
  LaneMask helpers() const { return helpers_; }
  LaneMask active_without_helpers() const { return active_ & ~helpers_; }
  // The lanes whose outputs count: neither discarded nor helpers.
  LaneMask survivors() const { return launched_ & ~killed_ & ~helpers_; }

  // The order in which lanes take turns at an operation that they cannot all do at once.
  Lanes in_turn(LaneMask lanes) const { return Lanes(lanes, reverses_); }
  Lanes active_lanes() const { return in_turn(active_); }
  // One word for each lane: all ones if the lane is active, and zero if not.
  const u32* active_words() const {
    if (std::exchange(expanded_, active_) != active_)
      expand_mask(active_, wave_size_, words_.data());
    return words_.data();
  }

  // Deactivates the active lanes among `lanes`, and makes them wait at `join`.
  void send(LaneMask lanes, u32 join) {
    waiting_[join] |= active_ & lanes;
    active_ &= ~lanes;
  }
  void jump(u32 join) { send(active_, join); }
  void branch(LaneMask taken, u32 otherwise) { send(~taken, otherwise); }
  void join(u32 join) { active_ = std::exchange(waiting_[join], {}); }
  void kill() { killed_ |= std::exchange(active_, {}); }
  void demote() { helpers_ |= active_; }

  // The call stack holds the step of each call that has not returned.
  void push_call(u32 step) { calls_.push_back(step); }
  u32 pop_call() {
    const u32 step = calls_.back();
    calls_.pop_back();
    return step;
  }
  std::span<const u32> calls() const { return calls_; }

 private:
  u32 wave_size_;
  bool reverses_;
  LaneMask active_, launched_, helpers_, killed_;
  std::vector<LaneMask> waiting_;  // indexed by join
  std::vector<u32> calls_;
  mutable LaneMask expanded_;  // the mask that `words_` holds
  mutable std::array<u32, kMostWaveSize> words_{};
};

}  // namespace shale::exec
