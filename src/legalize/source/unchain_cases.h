#pragma once

#include "opt/context.h"

namespace shale::opt {

// Rewrites each switch whose cases fall through, which not every source language allows. Returns
// whether it changed the function.
bool unchain_cases(const Context& context, ir::Function& function);

}  // namespace shale::opt
