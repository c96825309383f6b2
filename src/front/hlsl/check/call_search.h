#pragma once

#include "front/hlsl/check/checked_shader.h"
#include "source/diagnostics.h"

namespace shale::hlsl {

// Finds the functions that are reachable from `roots` and from the initializers of the statics.
// Reports recursion among them, and calls to functions that have no body.
front::CallSearch search_calls(const CheckedShader& shader, List<const Function*> roots,
                               Diagnostics& diagnostics);

}  // namespace shale::hlsl
