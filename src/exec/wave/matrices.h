#pragma once

#include "exec/wave/address_space.h"
#include "exec/wave/registers.h"

// Cooperative matrices. Each matrix is spread over a whole wave: counting row by row, element n is
// held by lane n % wave size, as that lane's component n / wave size.
namespace shale::exec {

// Runs a load, a store or a multiply-add. Returns the cost of its arithmetic, in steps towards the
// step limit.
u64 run_matrix_operation(const Operation& operation, const Specialized& constants, LaneMask active,
                         Registers& registers, AddressSpace& space, FaultReporter& reporter);

}  // namespace shale::exec
