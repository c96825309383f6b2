#pragma once

#include "ir/module.h"

namespace shale::lower {

// Moves flag::kPrecise from stores to the arithmetic that can contribute to what they store,
// through variables and calls. It may mark more than it must, never less.
void spread_precise(ir::Module& module, bool to_all);

}  // namespace shale::lower
