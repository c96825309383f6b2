#pragma once

#include <vector>

#include "ir/function.h"

namespace shale::analysis {

// Which construct holds each instruction, and which edges arrive at each join.
class Structure {
 public:
  static constexpr u32 kNone = ~u32{0};

  explicit Structure(const ir::Function& function);

  // The opener of the innermost construct around `inst`. Markers and Params count as inside their
  // own construct, except for its opener.
  u32 parent(u32 inst) const { return facts_[inst].parent; }
  // The join that an edge goes to, or that a Param belongs to.
  u32 join_of(u32 inst) const { return facts_[inst].join; }

  // Edges come last to first: `for (e = last_edge(join); e != kNone; e = previous_edge(e))`.
  u32 last_edge(u32 join) const { return facts_[join].last_edge; }
  u32 previous_edge(u32 edge) const { return facts_[edge].previous_edge; }

 private:
  struct Facts {
    u32 parent = kNone;
    u32 join = kNone;
    u32 last_edge = kNone;
    u32 previous_edge = kNone;
  };
  std::vector<Facts> facts_;
};

}  // namespace shale::analysis
