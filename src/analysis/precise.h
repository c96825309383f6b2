#pragma once

#include "ir/module.h"

// Both work on functions as they were written, before any pass.
namespace shale::analysis {

// Flags as precise the arithmetic that contributes to a Store with flag::kPrecise, or all of it.
void spread_precise(ir::Module& module, bool to_all);

// The same for what contributes to an invariant output or to a precise operation. Other shaders
// must get the same bits there, so it may not be rewritten as if floats were real numbers.
void protect_from_fast_math(ir::Module& module);

}  // namespace shale::analysis
