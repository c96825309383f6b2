#pragma once

#include <optional>
#include <vector>

#include "analysis/structure.h"
#include "ir/copier.h"

namespace shale::opt {

// An `if` that every iteration reaches, and whose arm for `leaves_when` never comes back.
struct ExitTest {
  ir::Value condition;
  bool leaves_when;
};

SmallVector<ExitTest> exit_tests(const ir::Function& function, const analysis::Structure& structure,
                                 u32 loop);

// Finds how often a loop's body starts, at most, by running just the instructions that decide it.
// Values from outside the loop are what `copier`, if given, has made of them, so the bound of an
// inner loop may depend on the iteration of an outer one.
class TripCounter {
 public:
  TripCounter(ir::Module& module, const ir::Function& source, const analysis::Structure& structure,
              const ir::Copier* copier = nullptr)
      : module_(module),
        copier_(copier),
        source_(source),
        structure_(structure),
        known_(source_.size()) {}

  // None if it is unknown or above `most`.
  std::optional<u32> count(u32 loop, u32 most);
  // False if not even its first test can be decided.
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
  u32 iteration_ = 0;  // over all loops, so that `known_` needs no clearing
  u32 loop_ = 0;
  u32 steps_ = 0;            // likewise; it bounds the work for the whole function
  bool may_decide_ = false;  // some part of a test was known in this iteration
};

}  // namespace shale::opt
