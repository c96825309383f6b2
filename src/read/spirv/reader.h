#pragma once

#include "ir/module.h"
#include "spirv/binary.h"

namespace shale::spirv {

// Fills an empty module from one that has passed validation. `locations` has the place of each
// instruction. Debug information other than names is dropped. Throws ReadError.
void read_module(const Binary& binary, std::span<const Loc> locations, ir::Module& module);

}  // namespace shale::spirv
