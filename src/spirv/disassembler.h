#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace shale::spirv {

// Assembly text that spirv-as turns back into the same module. For the writer's own output only:
// it does not check what it reads.
std::string disassemble(std::span<const u32> words);

}  // namespace shale::spirv
