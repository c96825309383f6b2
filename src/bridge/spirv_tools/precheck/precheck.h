#pragma once

#include "spirv/binary.h"

// A quick proof that a module is valid for Vulkan. It knows only the usual forms of shaders, and
// holds them to rules that are stricter and simpler than the real ones.
namespace shale::precheck {

// False says nothing: SPIRV-Tools must then decide. The target takes SPIR-V up to 1.`newest_minor`.
bool is_plainly_valid(const spirv::Binary& binary, u32 newest_minor);

}  // namespace shale::precheck
