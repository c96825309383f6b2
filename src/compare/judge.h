#pragma once

#include "compare/diff.h"
#include "compare/outputs.h"

// Runs both shaders on one job.
namespace shale::compare {

// In steps. It is far beyond what any rewrite costs, so a shader that passes it does not end.
constexpr u64 kLastStepLimit = 32'000'000;

struct Judgement {
  Result first, second;  // the second is not run after a fault of the first
  std::optional<Difference> difference;
  bool counts = false;
  bool depends_on_order = false;  // they differ, but so does the first from itself
};

Judgement judge(const Trial& trial, const Options& options, u64 step_limit);

// Runs both shaders past their faults, to see what a run that cannot count would have shown.
std::array<Result, 2> run_past_faults(const Trial& trial, const Options& options, u64 step_limit);

// Why the trial does not count. A comparison only marks undefined outputs; this reports them.
std::optional<exec::Report> find_fault(Trial trial, const Options& options, u64 step_limit);

// The first report that is no warning, or nullptr.
const exec::Report* fault_of(const exec::Outcome& outcome);

}  // namespace shale::compare
