#pragma once

#include <vector>

#include "opt/context.h"

namespace shale::opt {

// By function: whether it is to be inlined into all its callers. `order` has callees first.
std::vector<bool> choose_inlined(const Context& context, std::span<const u32> order);

}  // namespace shale::opt
