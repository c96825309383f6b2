#pragma once

#include <span>

#include "ir/function.h"

// Helpers for the passes that edit a function in place, without a builder.
namespace shale::ir {

// Gives a copy of a function with operands of its own, which a pass may change in place.
Function copy_of(const Function& original);

// Keeps only the instructions that `order` lists, in that order. They must not use a dropped one.
void rearrange(Function& function, std::span<const u32> order);

// Replaces each use of an instruction by its entry in `replacements`, unless that entry is none.
void replace_uses(Function& function, std::span<const Value> replacements);

}  // namespace shale::ir
