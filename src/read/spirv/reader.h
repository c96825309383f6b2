// Reads a SPIR-V module into IR.
#pragma once

#include <span>

#include "ir/spec_constants.h"
#include "spirv/binary.h"

namespace shale::spirv {

// Fills the empty `module` from `binary`, which should have passed validation. `locations` gives
// each instruction's source location. Debug information other than names is dropped. Throws
// ReadError.
void read_module(const Binary& binary, std::span<const Loc> locations, ir::Module& module,
                 const ir::SpecializeHook& specialize = {});

}  // namespace shale::spirv
