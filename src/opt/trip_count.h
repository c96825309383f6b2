#pragma once

#include <optional>
#include <vector>

#include "analysis/structure.h"
#include "ir/copier.h"

namespace shale::opt {

// Finds how often a loop's body starts, at most, by running just the instructions that decide it.
// Values from outside the loop are what `copier` has made of them, so the bound of an inner loop
// may depend on the iteration of an outer one.
class TripCounter {
 public:
  TripCounter(ir::Module& module, const ir::Copier& copier)
      : module_(module),
        copier_(copier),
        source_(copier.source()),
        structure_(source_),
        known_(source_.size()) {}

  // None if it is unknown or above `most`.
  std::optional<u32> count(u32 loop, u32 most);

 private:
  // An `if` that every iteration reaches, and whose arm for `leaves_when` never comes back.
  struct Test {
    ir::Value condition;
    bool leaves_when;
  };
  struct Known {
    ir::Value constant;
    u32 iteration = 0;
  };

  std::vector<Test> find_tests() const;
  ir::Value evaluate(ir::Value value, u32 depth);
  ir::Value evaluate_param(u32 at, u32 depth);

  ir::Module& module_;
  const ir::Copier& copier_;
  const ir::Function& source_;
  analysis::Structure structure_;
  std::vector<Known> known_;
  u32 iteration_ = 0;  // over all loops, so that `known_` needs no clearing
  u32 loop_ = 0;
  u32 steps_ = 0;  // likewise; it bounds the work for the whole function
};

}  // namespace shale::opt
