#pragma once

#include "ir/module.h"

namespace shale::cross {

// Whether unoptimized code keeps to appendix A of GLSL ES 100, as WebGL 1 demands: each loop counts
// from a constant to a constant, and each index is an expression of constants and loop counters.
bool is_within_webgl1_limits(const ir::Module& module);

}  // namespace shale::cross
