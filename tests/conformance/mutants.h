#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace shale::test {

// Changes one operation in each of `count` modules, taken evenly from `paths`, and says how many of
// the changes `shale diff` finds. The modules should be optimized, so that no code in them is dead.
// Fails below nine in ten.
int run_mutants(u32 count, std::span<const std::string> paths);

}  // namespace shale::test
