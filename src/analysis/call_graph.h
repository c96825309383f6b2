#pragma once

#include <vector>

#include "ir/module.h"

namespace shale::analysis {

// The functions that the entry points reach, each after all that it calls.
std::vector<u32> callees_first(const ir::Module& module);

}  // namespace shale::analysis
