// The SPIR-V versions that extensions require. The grammar does not list them.
#pragma once

#include <string_view>

#include "base/integers.h"

namespace shale::spirv {

// The earliest SPIR-V 1.x that may declare an extension.
u32 earliest_minor_for(std::string_view extension);

}  // namespace shale::spirv
