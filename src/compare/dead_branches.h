#pragma once

#include <optional>
#include <vector>

#include "exec/decode/program.h"

// Finds code that no input can reach, so that `diff` does not report it as a gap in coverage.
namespace shale::compare {

struct DeadCodeInfo {
  bool is_dead = false;         // no input can reach the instruction
  std::optional<bool> outcome;  // the value that an If's or a Select's condition always has
};

// The result is indexed by function, then by instruction. A condition's value is known if it is
// constant, or if it only compares one integer input with constants.
std::vector<std::vector<DeadCodeInfo>> find_dead_code(const exec::Program& program);

}  // namespace shale::compare
