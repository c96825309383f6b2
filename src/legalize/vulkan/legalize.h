#pragma once

#include <vector>

#include "analysis/obstacle.h"
#include "ir/builder.h"
#include "source/diagnostics.h"

// Removes from HLSL's code what Vulkan does not allow. HLSL may keep a resource in a variable, pass
// a texel offset as a parameter, or discard in a vertex shader, as long as that is gone once calls
// are inlined and constants are folded.
namespace shale::legalize::vulkan {

// Lists the instructions that `legalize_code` could not make legal as the code stands.
std::vector<analysis::Obstacle> find_obstacles(ir::Module& module);

// Rewrites the code for Vulkan. What stays illegal is a fatal error.
void legalize_code(ir::Module& module, ir::Builder::Settings settings, Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
