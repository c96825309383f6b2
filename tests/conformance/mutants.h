#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace shale::test {

// Changes one operation in each of `count` modules, taken evenly from `paths`, and counts the
// changes that `shale diff` finds. The modules should be optimized, so that no code in them is
// dead. Fails if fewer than 90% are found.
int run_mutants(u32 count, std::span<const std::string> paths);

}  // namespace shale::test
