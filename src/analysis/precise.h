#pragma once

#include "ir/module.h"

// Spreads `precise` backwards, to the arithmetic that a value is computed from. Both functions
// expect the code as it was lowered, before any pass.
namespace shale::analysis {

// Flags as precise the arithmetic that contributes to a Store with flag::kPrecise. With `to_all`,
// it flags all arithmetic.
void spread_precise(ir::Module& module, bool to_all);

// Flags as precise the arithmetic that contributes to an invariant output or to a precise
// operation. Other shaders must get the same bits there, so fast math must not rewrite it.
void protect_from_fast_math(ir::Module& module);

}  // namespace shale::analysis
