#pragma once

#include "ir/module.h"

namespace shale::opt {

enum class Inlining : u8 {
  Required,  // only what SPIR-V cannot call; nothing is simplified
  All,       // within the budget; Private variables become locals where no call is left
};

void inline_calls(ir::Module& module, Inlining inlining);

// The others work on one function, and tell whether they changed it.

// Splits local variables that are indexed only by constants, and turns their parts into SSA values.
bool promote_variables(ir::Module& module, ir::Function& function);

// Unrolls the loops that ask for it and whose trip count can be worked out.
bool unroll_loops(ir::Module& module, ir::Function& function);

// Removes instructions, Params, variables and whole constructs that affect nothing.
bool remove_dead_code(ir::Module& module, ir::Function& function);

// Rewrites the exits that SPIR-V has no branch for, using new local variables.
bool legalize_exits(ir::Module& module, ir::Function& function);

}  // namespace shale::opt
