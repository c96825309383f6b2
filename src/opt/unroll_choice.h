#pragma once

#include <span>
#include <vector>

#include "analysis/structure.h"
#include "opt/context.h"

// Decides which loops are worth unrolling.
namespace shale::opt {

enum class UnrollReason : u8 {
  None,
  Short,    // unrolled only if its body runs at most once
  Indexes,  // the indices of a local array become constants
  Folds,    // all that it computes becomes constant
  Asked,    // it has an unroll hint
  Small,    // an innermost loop, unrolled if it is within the caller's SmallLoops limits
};

inline bool has_hint(const ir::Inst& loop, spv::LoopControl hint) {
  return (loop[0].index() & raw(hint)) != 0;
}

// Gives the n of `[unroll(n)]`, or 0.
inline u32 asked_trips(const ir::Inst& loop) {
  return loop[0].index() == raw(spv::LoopControl::Unroll) && ir::edge_prefix(loop) > 1
             ? loop[1].index()
             : 0;
}

// Gives the reason to unroll each loop if its trip count is small enough, indexed by instruction.
// The loops in `too_large` are assumed to stay rolled.
std::vector<UnrollReason> choose_unrolled(const Context& context, const ir::Function& function,
                                          const analysis::Structure& structure,
                                          std::span<const u32> too_large, bool takes_small_loops);

}  // namespace shale::opt
