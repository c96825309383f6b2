#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace shale::test {

// Fails if the screen passes a changed copy of a module that SPIRV-Tools refuses.
int run_screen(u32 mutants, std::span<const std::string> paths);

}  // namespace shale::test
