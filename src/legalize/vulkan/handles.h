#pragma once

#include <vector>

#include "analysis/obstacle.h"
#include "ir/builder.h"
#include "source/diagnostics.h"

// HLSL's resources are values, which the IR calls handles (ir/function.h). In Vulkan, each access
// must name the resource's variable, and only an index into an array of resources may vary.
namespace shale::legalize::vulkan {

// Replaces each handle by its array index, and makes each use refer to the variable that the handle
// came from. It is a fatal error if a use may come from two variables, or from none.
void resolve_handles(ir::Module& module, ir::Builder::Settings settings, Diagnostics& diagnostics);

// Appends the uses for which `resolve_handles` would report that error.
void find_unresolved_handles(const ir::Module& module, std::vector<analysis::Obstacle>& obstacles);

}  // namespace shale::legalize::vulkan
