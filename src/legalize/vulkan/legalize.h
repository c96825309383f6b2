#pragma once

#include <vector>

#include "analysis/obstacle.h"
#include "ir/builder.h"
#include "source/diagnostics.h"

// Removes from lowered HLSL the constructs that Vulkan does not allow. HLSL may keep a resource in
// a variable, pass a texel offset as a parameter, or discard in a vertex shader, as long as the
// construct disappears once calls are inlined and constants are folded.
namespace shale::legalize::vulkan {

// Lists the instructions that Vulkan cannot express as the code stands, and that optimizing may
// remove. Derivatives outside of fragment shaders are listed as optional obstacles.
std::vector<analysis::Obstacle> find_obstacles(ir::Module& module);

// Rewrites the code for Vulkan. Anything that remains illegal is a fatal error.
void legalize_code(ir::Module& module, ir::Builder::Settings settings, Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
