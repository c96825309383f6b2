#pragma once

#include <span>

#include "exec/executor.h"
#include "options/command_flags.h"

// Fills a job from the flags that supply a shader's inputs, such as --buffer and --set. These throw
// UsageError.
namespace shale::cli {

using options::Assignment;
using options::JobFlags;

// Moves the `--set` flags that name specialization constants into the job.
void take_specializations(JobFlags& flags, std::span<const exec::Stage> stages,
                          jobs::Specializations& specializations);

// Binds the data that the flags give, replacing whatever the job has at the same bindings.
void apply_resources(const JobFlags& flags, std::span<const exec::Stage> stages, jobs::Job& job);

}  // namespace shale::cli
