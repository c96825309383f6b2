#pragma once

#include "ir/builder.h"
#include "source/diagnostics.h"

namespace shale::legalize::vulkan {

// Replaces each handle with its index, and each use of one with the variable that it came from.
// One that may come from two variables is a fatal error. Tells whether there were any.
bool resolve_handles(ir::Module& module, ir::Builder::Mode mode, Diagnostics& diagnostics);
bool can_resolve_handles(const ir::Module& module);

}  // namespace shale::legalize::vulkan
