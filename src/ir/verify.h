#pragma once

#include <string>

#include "ir/module.h"

namespace shale::ir {

// The first of function.h's rules that the module breaks, or nothing.
std::string verify(const Module& module);

}  // namespace shale::ir
