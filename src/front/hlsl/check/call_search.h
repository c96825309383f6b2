#pragma once

#include "front/hlsl/check/checked_shader.h"
#include "source/diagnostics.h"

namespace shale::hlsl {

// Finds the functions that `roots` and the initializers of the statics can reach. It reports
// recursion among them, and calls of those that have no body.
front::CallSearch search_calls(const CheckedShader& shader, List<const Function*> roots,
                               Diagnostics& diagnostics);

}  // namespace shale::hlsl
