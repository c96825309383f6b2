#pragma once

#include "ir/function.h"

namespace shale::ir {

// Gives a copy of a function with operands of its own, which a pass may change in place.
Function copy_of(const Function& original);

// Keeps the instructions that `order` lists, in that order. Nothing kept may use one that is not.
void rearrange(Function& function, std::span<const u32> order);

// Makes each use of an instruction use its entry in `replacements`, where that is not none.
void replace_uses(Function& function, std::span<const Value> replacements);

}  // namespace shale::ir
