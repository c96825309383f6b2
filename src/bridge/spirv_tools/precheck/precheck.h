#pragma once

#include "spirv/binary.h"

// A fast path for validation, since SPIRV-Tools' validator takes longer than optimizing does. The
// precheck recognizes only the usual forms of Vulkan shaders, and holds them to rules that are
// stricter and simpler than the specification's. Anything else goes to SPIRV-Tools, so the precheck
// never writes a message, and does not need to learn new features.
namespace shale::precheck {

// True means that the module is valid for a target that takes SPIR-V up to 1.`newest_minor`. False
// means only that SPIRV-Tools must decide.
bool is_plainly_valid(const spirv::Binary& binary, u32 newest_minor);

}  // namespace shale::precheck
