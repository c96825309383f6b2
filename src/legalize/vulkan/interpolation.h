#pragma once

#include <vector>

#include "analysis/obstacle.h"
#include "ir/builder.h"
#include "source/diagnostics.h"

// HLSL's EvaluateAttribute functions take a value, but SPIR-V's interpolation instructions take an
// input variable. If the argument does not name an input, lowering stores it in a local variable
// and interpolates that. These functions trace the stored value back to the inputs.
namespace shale::legalize::vulkan {

// Makes each interpolation of a local variable interpolate the inputs instead. It is a fatal error
// if the stored value was computed, and not just copied from inputs.
void resolve_interpolations(ir::Module& module, ir::Builder::Settings settings,
                            Diagnostics& diagnostics);

// Appends the instructions for which `resolve_interpolations` would report that error.
void find_unresolved_interpolations(ir::Module& module, std::vector<analysis::Obstacle>& obstacles);

}  // namespace shale::legalize::vulkan
