#pragma once

#include <span>

#include "exec/executor.h"
#include "options/command_flags.h"

// Applies the flags that give a shader its inputs to a job. These throw UsageError.
namespace shale::cli {

using options::Assignment;
using options::JobFlags;

// Moves the `--set` flags that name specialization constants into the job.
void take_specializations(JobFlags& flags, std::span<const exec::Stage> stages,
                          jobs::Specializations& specializations);

// Binds the data that the flags give, replacing whatever the job has at the same bindings.
void apply_resources(const JobFlags& flags, std::span<const exec::Stage> stages, jobs::Job& job);

}  // namespace shale::cli
