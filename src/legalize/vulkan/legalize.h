// Removes from a function's code what HLSL allows and Vulkan does not.
#pragma once

#include "ir/module.h"
#include "source/diagnostics.h"

namespace shale::legalize::vulkan {

// HLSL allows what Vulkan does not, as long as it is gone once calls are inlined and constants
// folded. Tells whether that takes more than the inlining which is required.
bool needs_optimizer(const ir::Module& module);
// Tells whether it changed any code. What stays illegal is a fatal error.
bool legalize_code(ir::Module& module, bool is_optimized, Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
