#pragma once

#include <memory>
#include <vector>

#include "ir/function.h"

// An index of a function's control flow.
namespace shale::analysis {

// Tells which construct holds each instruction, and which edges arrive at each join.
class Structure {
 public:
  static constexpr u32 kNone = ~u32{0};

  explicit Structure(const ir::Function& function);

  // Gives the opener of the innermost construct around `inst`. A construct's Params, and its
  // markers other than the opener, count as inside it.
  u32 parent(u32 inst) const { return parents_[inst]; }
  // Gives the join that an edge goes to, or that a Param belongs to.
  u32 join_of(u32 inst) const { return edges_[inst].join; }

  // Edges come last to first: `for (e = last_edge(join); e != kNone; e = previous_edge(e))`.
  u32 last_edge(u32 join) const { return edges_[join].last; }
  u32 previous_edge(u32 edge) const { return edges_[edge].previous; }

 private:
  struct Edges {
    u32 join, last, previous;
  };
  std::vector<u32> parents_;
  std::unique_ptr<Edges[]> edges_;
};

}  // namespace shale::analysis
