#pragma once

#include <span>
#include <string>

#include "ir/module.h"

// Checks the rules of the IR, which function.h states.
namespace shale::ir {

// Describes the first rule that the module breaks. Returns an empty string if it breaks none.
std::string verify(const Module& module);

// Checks one operation whose operands are all globals. Returns the broken rule, or null.
const char* verify_operation(const Module& module, Op op, TypeId type, std::span<Value> operands);

}  // namespace shale::ir
