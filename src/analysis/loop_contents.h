#pragma once

#include <algorithm>
#include <span>

#include "ir/function.h"

// Summarizes what each loop of a nest contains.
namespace shale::analysis {

// Lists for each loop the first item of each kind in it, such as the first store to each variable.
// This takes time in proportion to the lists, where scanning every loop would be quadratic in the
// nesting depth.
class LoopContents {
 public:
  // Tracks the open loops. Call it in order for every marker; it ignores other instructions.
  void follow(const ir::Function& function, u32 at) {
    const ir::Inst& inst = function.insts[at];
    if (inst.op == Op::Loop) open_.push_back(at);
    if (inst.op == Op::End && !open_.empty() && open_.back() == inst.link()) open_.pop_back();
  }
  bool is_in_loop() const { return !open_.empty(); }

  // Adds `item` to the open loops that start at or after `since`. Pass the position of the previous
  // item of the same kind, because the loops that opened before it already have one.
  void add(u32 item, u32 since) {
    for (u32 level = open_.size(); level != 0 && open_[level - 1] >= since; --level)
      entries_.push_back({open_[level - 1], item});
  }

  void finish() { std::ranges::stable_sort(entries_, {}, &Entry::loop); }

  struct Entry {
    u32 loop, item;
  };
  std::span<const Entry> of(u32 loop) const {
    const auto first = std::ranges::lower_bound(entries_, loop, {}, &Entry::loop);
    return {first, std::ranges::upper_bound(entries_, loop, {}, &Entry::loop)};
  }

 private:
  SmallVector<u32> open_;
  SmallVector<Entry, 64> entries_;
};

}  // namespace shale::analysis
