#pragma once

#include <vector>

#include "ir/module.h"

namespace shale::analysis {

// By instruction: how many operands name it.
std::vector<u32> count_uses(const ir::Function& function);

// The scalars that a value takes. Pointers and descriptors are mostly folded into their uses.
u32 scalars_in(const ir::Types& types, ir::TypeId type);

// The most scalars that are live at once, with the instructions in `order`, or else as they stand.
// The arms of a branch count as if one ran after the other.
u32 peak_pressure(const ir::Module& module, const ir::Function& function,
                  std::span<const u32> order = {});

}  // namespace shale::analysis
