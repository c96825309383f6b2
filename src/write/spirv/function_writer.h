#pragma once

#include "write/spirv/instruction_writer.h"

namespace shale::spirv {

// `sources` is given for line information.
void write_function(const WriterState& state, u32 index, const SourceManager* sources);

}  // namespace shale::spirv
