#pragma once

#include <span>
#include <vector>

#include "ir/value.h"

// The state from which the builder constructs SSA form for promoted variables.
namespace shale::ir {

// Mutable cells that hold SSA values while a function is built in order. Each region logs the first
// change that it makes to a slot. From the log, an edge can list the slots that changed since its
// target construct opened, and the next region can restore their old values.
class Slots {
 public:
  struct Change {
    u32 slot;
    Value value;
  };
  using Changes = SmallVector<Change>;
  // The state at the start of a construct.
  struct Mark {
    u32 log_size = 0;
    u32 region = 0;
  };

  void resize(u32 count) { slots_.resize(count); }
  // Starts the life of a slot. It does not outlive the current region.
  void declare(u32 slot, Value value) { slots_[slot] = {value, region_, region_, 0}; }
  Value get(u32 slot) const { return slots_[slot].value; }
  void set(u32 slot, Value value) {
    Slot& cell = slots_[slot];
    if (cell.logged_in != region_) log_.push_back({slot, cell.value, cell.logged_in});
    cell.logged_in = region_;
    cell.value = value;
  }

  Mark open_construct() {
    const Mark mark{size32(log_), region_};
    region_ = ++last_region_;
    return mark;
  }
  void next_region(Mark mark) {
    close_construct(mark);
    region_ = ++last_region_;
  }
  void close_construct(Mark mark) {
    for (; log_.size() > mark.log_size; log_.pop_back()) {
      Slot& cell = slots_[log_.back().slot];
      cell.value = log_.back().value;
      cell.logged_in = log_.back().logged_in;
    }
    region_ = mark.region;
  }

  // Appends the slots that were declared outside the construct and changed inside it, with their
  // current values.
  void list_changes(Mark mark, Changes& out) {
    ++visit_;
    for (u32 i = mark.log_size; i < log_.size(); ++i) {
      Slot& cell = slots_[log_[i].slot];
      // Regions are numbered as they open, so those of the construct have higher numbers.
      if (cell.declared_in > mark.region || cell.visit == visit_) continue;
      cell.visit = visit_;
      out.push_back({log_[i].slot, cell.value});
    }
  }

 private:
  struct Slot {
    Value value;
    u32 declared_in = 0;
    u32 logged_in = 0;
    u32 visit = 0;
  };
  struct Undo {
    u32 slot;
    Value value;
    u32 logged_in;
  };

  std::vector<Slot> slots_;
  SmallVector<Undo, 16> log_;
  u32 region_ = 0;
  u32 last_region_ = 0;
  u32 visit_ = 0;
};

}  // namespace shale::ir
