#pragma once

#include <vector>

#include "ir/module.h"

namespace shale::analysis {

// The functions that the entry points reach, each after all that it calls or passes on.
std::vector<u32> callees_first(const ir::Module& module);
std::vector<u32> callees_first(const ir::Module& module, std::span<const ir::EntryPoint> entries);

// The functions that are operands of instructions, such as the decoder of a cooperative matrix.
std::vector<u32> operand_functions(const ir::Module& module);

// By global: whether the code that the entry point reaches names it.
std::vector<bool> globals_used_by(const ir::Module& module, const ir::EntryPoint& entry);

}  // namespace shale::analysis
