// Prints SPIR-V as assembly text, without SPIRV-Tools.
#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace shale::spirv {

// Returns text that spirv-as turns back into the same module. It does not check `words`, so it is
// only for the output of shale's own writer.
std::string disassemble(std::span<const u32> words);

}  // namespace shale::spirv
