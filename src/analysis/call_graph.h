#pragma once

#include <span>
#include <vector>

#include "ir/module.h"

// Which functions and globals the entry points reach.
namespace shale::analysis {

// Lists the functions that the entry points reach. Each comes after the functions that it calls or
// passes as operands.
std::vector<u32> callees_first(const ir::Module& module);
std::vector<u32> callees_first(const ir::Module& module, std::span<const ir::EntryPoint> entries);

// Lists the functions that are operands of instructions, such as the decoder of a cooperative
// matrix.
std::vector<u32> operand_functions(const ir::Module& module);

// Gives a flag for each global, set if the code reachable from `entry` uses it.
std::vector<bool> globals_used_by(const ir::Module& module, const ir::EntryPoint& entry);

}  // namespace shale::analysis
