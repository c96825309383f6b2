#pragma once

#include "exec/executor.h"
#include "options/command_flags.h"

namespace shale::cli {

using options::Assignment;
using options::JobFlags;

// These throw UsageError.

// Moves the `--set` flags that name specialization constants into the job.
void take_specializations(JobFlags& flags, std::span<const exec::Stage> stages,
                          exec::Specializations& specializations);

// Binds what the flags give, in place of what the job has there.
void apply_resources(const JobFlags& flags, std::span<const exec::Stage> stages, exec::Job& job);

}  // namespace shale::cli
