#pragma once

#include <span>

#include "exec/wave/address_space.h"
#include "exec/wave/registers.h"

// Image instructions: sampling, gathering, queries, and reads and writes of single texels. This
// file decodes their operands and tracks what is undefined; exec/image.h does the filtering.
namespace shale::exec {

// `positions` has each lane's pixel, which is where an input attachment is read.
void run_image_operation(const Operation& operation, const ir::Types& types,
                         const ControlFlow& flow, std::span<const Triple> positions,
                         Registers& registers, AddressSpace& space, FaultReporter& reporter);

}  // namespace shale::exec
