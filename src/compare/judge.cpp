#include "compare/judge.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace shale::compare {
namespace {

using namespace exec;

Settings settings_for(const Options& options, u64 step_limit) {
  Settings settings;
  settings.step_limit = step_limit;
  settings.allows_undefined_math = options.allows_undefined_math;
  settings.flag_for = options.flag_for;
  return settings;
}

Result run_side(const Trial& trial, size_t side, Settings settings) {
  Result result{trial.job, {}};
  settings.compares = true;
  result.outcome = trial.plan->pipelines[side].run(result.job, settings);
  return result;
}

// Whether the run can count. A stage may leave some of its outputs undefined, but not all of them,
// and it may not store an undefined value in a resource.
bool is_defined_enough(const Trial& trial, const Outcome& outcome) {
  bool has_defined_output = trial.job.targets.empty();
  for (u32 i = 0; i < outcome.undefined.size(); ++i) {
    const std::vector<u32>& marks = outcome.undefined[i];
    const auto defined = static_cast<size_t>(std::ranges::count(marks, 0));
    const bool is_target = std::ranges::count(trial.job.targets, i, &Target::resource) != 0;
    if (!is_target && defined != marks.size()) return false;
    has_defined_output = has_defined_output || (is_target && defined != 0);
  }
  return has_defined_output || trial.plan->interface(0).outputs.empty();
}

}  // namespace

const Report* fault_of(const Outcome& outcome) {
  const auto found = std::ranges::find_if_not(outcome.reports, &Report::is_warning);
  return found == outcome.reports.end() ? nullptr : &*found;
}

Judgement judge(const Trial& trial, const Options& options, u64 step_limit) {
  Settings settings = settings_for(options, step_limit);
  Judgement judgement{run_side(trial, 0, settings), {}, {}};
  const Result& first = judgement.first;
  if (first.outcome.has_fault()) return judgement;
  Settings patient = settings;
  patient.step_limit = std::max(first.outcome.longest_wave * 100, kLastStepLimit);
  const Result& second = judgement.second = run_side(trial, 1, patient);
  const Report* fault = fault_of(second.outcome);
  const std::optional<Mismatch> mismatch =
      fault != nullptr ? Mismatch{"the second shader has a fault where the first has none", {}}
                       : find_mismatch(trial, first, second, options.ulps);
  if (mismatch) {
    // The first shader's invocations may race on a buffer, and then there is no one right result.
    // Running them in reverse order shows that.
    settings.reverses = true;
    const Result reversed = run_side(trial, 0, settings);
    judgement.depends_on_order =
        reversed.outcome.has_fault() ||
        (first.outcome.printed.empty() && find_mismatch(trial, first, reversed, options.ulps));
    if (judgement.depends_on_order) return judgement;
    judgement.difference = {mismatch->what, trial.job,
                            fault != nullptr ? std::optional(*fault) : std::nullopt,
                            mismatch->resource, first.job};
  }
  judgement.counts = is_defined_enough(trial, first.outcome);
  return judgement;
}

std::array<Result, 2> run_past_faults(const Trial& trial, const Options& options, u64 step_limit) {
  Settings settings = settings_for(options, step_limit);
  settings.ignores_reports = true;
  Result first = run_side(trial, 0, settings);
  settings.step_limit = std::max(first.outcome.longest_wave * 100, step_limit);
  return {std::move(first), run_side(trial, 1, settings)};
}

std::optional<Report> find_fault(Trial trial, const Options& options, u64 step_limit) {
  const Outcome outcome =
      trial.plan->pipelines[0].run(trial.job, settings_for(options, step_limit));
  const Report* fault = fault_of(outcome);
  return fault != nullptr ? std::optional(*fault) : std::nullopt;
}

}  // namespace shale::compare
