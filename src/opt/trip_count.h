#pragma once

#include <optional>
#include <vector>

#include "analysis/structure.h"
#include "ir/copier.h"

// Finds how many times a loop runs.
namespace shale::opt {

// An `if` that every iteration reaches, and that leaves the loop when its condition equals
// `leaves_when`.
struct ExitTest {
  ir::Value condition;
  bool leaves_when;
};

SmallVector<ExitTest> exit_tests(const ir::Function& function, const analysis::Structure& structure,
                                 u32 loop);

// Finds an upper bound for how often a loop's body starts, by evaluating just the instructions that
// its exit tests depend on. If `copier` is given, values from outside the loop are looked up in it.
// So while an outer loop is being unrolled, an inner loop's bound may depend on the outer counter.
class TripCounter {
 public:
  TripCounter(ir::Module& module, const ir::Function& source, const analysis::Structure& structure,
              const ir::Copier* copier = nullptr)
      : module_(module),
        copier_(copier),
        source_(source),
        structure_(structure),
        known_(source_.size()) {}

  // Gives the bound, or none if it is unknown or above `most`.
  std::optional<u32> count(u32 loop, u32 most);
  // Returns false if no part of the loop's tests is known even in the first iteration.
  bool may_count(u32 loop) { return count(loop, 1) || may_decide_; }

 private:
  struct Known {
    ir::Value constant;
    u32 iteration = 0;
  };

  ir::Value evaluate(ir::Value value, u32 depth);
  ir::Value evaluate_param(u32 at, u32 depth);
  ir::Value evaluate_logic(const ir::Inst& inst, u32 depth);
  ir::Value evaluate_table(ir::Value pointer, u32 depth);

  ir::Module& module_;
  const ir::Copier* copier_;
  const ir::Function& source_;
  const analysis::Structure& structure_;
  std::vector<Known> known_;
  u32 iteration_ = 0;  // keeps rising across loops, so that `known_` needs no clearing
  u32 loop_ = 0;
  u32 steps_ = 0;            // summed over all loops, to bound the work per function
  bool may_decide_ = false;  // some part of a test was known in this iteration
};

}  // namespace shale::opt
