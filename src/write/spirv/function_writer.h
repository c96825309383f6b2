// Writes one function as SPIR-V blocks.
#pragma once

#include "write/spirv/instruction_writer.h"

namespace shale::spirv {

// Appends the module's function number `index` to `state.code`.
void write_function(const WriterState& state, u32 index);

}  // namespace shale::spirv
