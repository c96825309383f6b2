#pragma once

#include <string>

#include "ir/module.h"

namespace shale::ir {

// The first of function.h's rules that the module breaks, or nothing.
std::string verify(const Module& module);

// The same for one operation on globals; nullptr if it breaks no rule.
const char* verify_operation(const Module& module, Op op, TypeId type, std::span<Value> operands);

}  // namespace shale::ir
