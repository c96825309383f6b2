#pragma once

#include "exec/program.h"

namespace shale::diff {

// By function and instruction: whether no input can reach it. That is known of a branch whose
// condition is constant, or only compares one integer input with constants.
std::vector<std::vector<bool>> find_dead_code(const exec::Program& program);

}  // namespace shale::diff
