#pragma once

#include <span>
#include <vector>

#include "opt/context.h"

// Decides which functions are inlined.
namespace shale::opt {

// Decides, by function, whether to inline it into all of its callers. `order` has callees first.
std::vector<bool> choose_inlined(const Context& context, std::span<const u32> order);

// Removes from `chosen` the functions that would make a caller too large or too deeply nested.
void keep_within_budget(const ir::Module& module, std::span<const u32> order,
                        std::vector<bool>& chosen);

}  // namespace shale::opt
