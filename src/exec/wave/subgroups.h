#pragma once

#include "exec/wave/fault_reporter.h"
#include "exec/wave/registers.h"

// Subgroup operations: votes, ballots, scans and shuffles.
namespace shale::exec {

// Runs one such operation. Only the `active` lanes take part.
void run_subgroup_operation(const Operation& operation, LaneMask active, u32 wave_size,
                            Registers& registers, FaultReporter& reporter);

}  // namespace shale::exec
