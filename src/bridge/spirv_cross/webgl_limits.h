// Checks the limits on loops and indices that WebGL 1 takes from appendix A of GLSL ES 100.
#pragma once

#include "ir/module.h"

namespace shale::cross {

// Whether each loop counts from a constant to a constant, and each index is an expression of
// constants and loop counters. The module must be unoptimized and compiled from GLSL, so that it
// has one entry point.
bool is_within_webgl1_limits(const ir::Module& module);

}  // namespace shale::cross
