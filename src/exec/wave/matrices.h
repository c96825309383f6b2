#pragma once

#include "exec/wave/address_space.h"
#include "exec/wave/registers.h"

// Cooperative matrices. A whole wave owns one: counting row by row, element n is held by lane
// n % wave size, as that lane's component n / wave size.
namespace shale::exec {

// Runs a load, a store or a multiply-add. Returns the steps that its arithmetic counts for.
u64 run_matrix_operation(const Operation& operation, const Specialized& constants, LaneMask active,
                         Registers& registers, AddressSpace& space, FaultReporter& reporter);

}  // namespace shale::exec
