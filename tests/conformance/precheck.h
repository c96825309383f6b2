#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace shale::test {

// Makes randomly changed copies of each module. Fails if the precheck passes a copy that
// SPIRV-Tools refuses, or if it passes no copy at all.
int run_precheck(u32 mutants, std::span<const std::string> paths);

}  // namespace shale::test
