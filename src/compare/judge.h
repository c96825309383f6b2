#pragma once

#include <array>
#include <optional>

#include "compare/diff.h"
#include "compare/outputs.h"

// Runs both shaders on one job, and decides whether they differ and whether the run counts.
namespace shale::compare {

// The highest step limit of a search. A shader that exceeds it is assumed not to terminate.
constexpr u64 kLastStepLimit = 32'000'000;

struct Judgement {
  Result first, second;  // the second shader is not run if the first faults
  std::optional<Difference> difference;
  bool counts = false;
  // The results differ, but the first shader's results depend on the order of its invocations.
  bool depends_on_order = false;
};

Judgement judge(const Trial& trial, const Options& options, u64 step_limit);

// Runs both shaders past their faults, to see what a run that cannot count would have shown.
std::array<Result, 2> run_past_faults(const Trial& trial, const Options& options, u64 step_limit);

// Returns the fault that keeps the trial from counting. Unlike `judge`, it also reports undefined
// outputs, instead of only marking them.
std::optional<exec::Report> find_fault(Trial trial, const Options& options, u64 step_limit);

// Returns the first report that is not a warning, or nullptr.
const exec::Report* fault_of(const exec::Outcome& outcome);

}  // namespace shale::compare
