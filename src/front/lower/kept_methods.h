#pragma once

#include <vector>

#include "ir/module.h"

namespace shale::lower {

// A method takes its object by address, and SPIR-V can pass only the address of a whole variable.
// This clears `must_inline` of each candidate whose callers all pass it whole, distinct local
// variables, so that unoptimized code keeps the method. `is_candidate` has a flag for each
// function.
void keep_methods_of_locals(ir::Module& module, const std::vector<bool>& is_candidate);

}  // namespace shale::lower
