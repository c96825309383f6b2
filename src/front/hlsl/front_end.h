#pragma once

#include "front/hlsl/parse/dialect.h"
#include "ir/module.h"

namespace shale::hlsl {

// Checks a preprocessed shader and, if there is no error, lowers it into `module`.
// The module's names point into `names` and the source text.
void translate(const pp::Output& source, const Options& options, Interner& names,
               Diagnostics& diagnostics, ir::Module& module);

// HLSL allows what Vulkan does not, as long as it is gone once calls are inlined and constants
// folded. Tells whether that takes more than the inlining which is required.
bool needs_optimizer(const ir::Module& module);
// Tells whether it changed any code. What stays illegal is a fatal error.
bool legalize(ir::Module& module, bool is_optimized, Diagnostics& diagnostics);

}  // namespace shale::hlsl
