// A run in which the first shader has undefined behaviour does not count: it proves nothing. But it
// may be the only kind of run that reaches a difference. So such runs are compared too, and a
// mismatch in one is reported as a Doubt, not as a Difference.
#include "compare/coverage.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "job/numbers.h"

namespace shale::compare {
namespace {

using namespace exec;

bool was_stopped(const Outcome& outcome) {
  return std::ranges::any_of(outcome.reports, [](const Report& report) {
    return report.fault == Fault::StepLimit || report.fault == Fault::DivergentBarrier;
  });
}

// Whether the only faults were operations outside of their domain. After those the executor goes on
// with the result that GPUs usually give, so the outputs still mean something.
bool has_only_undefined_math(const Outcome& outcome) {
  return outcome.has_undefined_math &&
         std::ranges::all_of(outcome.reports, [](const Report& report) {
           return report.is_warning() || report.fault == Fault::UndefinedValue;
         });
}

bool needs_larger_buffer(const Outcome& outcome) {
  const Report* fault = fault_of(outcome);
  return fault != nullptr && fault->needed_bytes != 0;
}

std::string advice_for(const std::optional<Report>& cause, bool is_math, SettingSpeller flag_for) {
  using enum Setting;
  if (!cause)
    return formatted("{} 1 may leave the order of the invocations out of it", flag_for(Groups));
  if (cause->fault == Fault::StepLimit)
    return formatted("raise {}, or pin the count with {}", flag_for(MaxSteps), flag_for(SetValue));
  if (cause->fault == Fault::OutOfBounds)
    return formatted("give a larger buffer with {}, or pin the index with {} or {}",
                     flag_for(Buffer), flag_for(SetValue), flag_for(Groups));
  if (is_math)
    return formatted("{} counts such runs, with the results that GPUs usually give",
                     flag_for(AllowUndefinedMath));
  return formatted("mend the first shader, or avoid the fault by pinning inputs with {}",
                   flag_for(SetValue));
}

}  // namespace

Coverage::Coverage(const Plan& plan, const Options& options)
    : plan_(plan),
      options_(options),
      code_{Code(plan.pipelines[0].last()), Code(plan.pipelines[1].last())} {
  for (size_t side = 0; side < 2; ++side) {
    FlatMap<bool> others;
    for (const Code::Region& region : code_[1 - side].regions) others[region.hash] = true;
    for (const Code::Region& region : code_[side].regions)
      regions_[side].emplace_back().has_twin = others.find(region.hash) != nullptr;
  }
}

std::vector<bool> Coverage::regions_reached(const Plan& plan, size_t side, const Outcome& outcome) {
  const Program& program = plan.pipelines[side].last();
  std::vector<bool> reached;
  const auto add = [&](u32 site) {
    reached.push_back(!outcome.reached.empty() && outcome.reached[site]);
  };
  for (const Program::Region& region : program.regions) add(region.site);
  for (const Program::Choice& choice : program.choices) {
    add(choice.site);
    add(choice.site + 1);
  }
  return reached;
}

bool Coverage::add_tried(const Plan& plan, const Outcome& first) {
  const std::vector<bool> reached = regions_reached(plan, 0, first);
  bool is_new = false;
  for (size_t i = 0; i < reached.size(); ++i) {
    if (reached[i] && !std::exchange(regions_[0][i].is_tried, true)) is_new = true;
  }
  return is_new;
}

bool Coverage::add_counted(const Trial& trial, const Judgement& judgement) {
  bool is_new = false;
  for (size_t side = 0; side < 2; ++side) {
    const Result& result = side == 0 ? judgement.first : judgement.second;
    const std::vector<bool> reached = regions_reached(*trial.plan, side, result.outcome);
    for (size_t i = 0; i < reached.size(); ++i) {
      if (reached[i] && !std::exchange(regions_[side][i].is_counted, true)) is_new = true;
    }
    note_written_outputs(trial, side, result);
  }
  return is_new;
}

// Records which built-in outputs a shader wrote. Writing a clip distance, a layer or a sample mask
// changes a draw, so the second shader may not write one that the first leaves alone. The point
// size is exempt: wherever it matters, it must be written.
void Coverage::note_written_outputs(const Trial& trial, size_t side, const Result& result) {
  for (const auto& [slot, index] : trial.job.targets) {
    if (!built_in_at(slot) || slot == slot_of(spv::BuiltIn::PointSize) ||
        std::ranges::count(written_[side], slot) != 0)
      continue;
    const std::vector<u32>& marks = result.outcome.undefined[index];
    const std::vector<u8>&before = trial.job.resources[index].bytes,
          &after = result.job.resources[index].bytes;
    for (size_t byte = 0; byte < marks.size(); ++byte) {
      if (marks[byte] != 0 || before[byte] == after[byte]) continue;
      written_[side].push_back(slot);
      break;
    }
  }
}

// Records the run in `hidden_` if both shaders are undefined in it, but would give different
// results on a typical GPU.
void Coverage::look_for_hidden_difference(const Trial& trial, const Result& first,
                                          const Result& second, u64 step_limit, u64& work) {
  if (hidden_ || options_.relation == Relation::Compiled) return;
  if (options_.relation == Relation::SameLanguage && options_.ulps == 0 &&
      needs_larger_buffer(first.outcome) && needs_larger_buffer(second.outcome) &&
      first.outcome.lost_stores != second.outcome.lost_stores && trial.job.first != Triple{}) {
    hidden_ = {trial, "they store different values there"};
    return;
  }
  const bool both_branch_on_it = first.outcome.has_fault() && second.outcome.has_fault();
  if (!has_only_undefined_math(first.outcome) || !has_only_undefined_math(second.outcome) ||
      !find_mismatch(trial, first, second, options_.ulps,
                     both_branch_on_it ? Compared::All : Compared::UndefinedInBoth))
    return;
  Options lenient = options_;
  lenient.allows_undefined_math = true;
  const Judgement judgement = judge(trial, lenient, step_limit);
  work += judgement.first.outcome.steps * 3;
  if (judgement.difference) hidden_ = {trial, judgement.difference->what};
}

bool Coverage::add_undefined(const Trial& trial, const Judgement& judgement, u64 step_limit,
                             u64& work) {
  std::optional<std::array<Result, 2>> again;
  if (judgement.first.outcome.has_fault() && !was_stopped(judgement.first.outcome)) {
    again = run_past_faults(trial, options_, step_limit);
    for (const Result& result : *again)
      work += was_stopped(result.outcome) ? step_limit : result.outcome.steps;
  }
  const Result &first = again ? (*again)[0] : judgement.first,
               &second = again ? (*again)[1] : judgement.second;
  const bool has_results = !was_stopped(first.outcome) && !was_stopped(second.outcome);
  if (has_results) look_for_hidden_difference(trial, first, second, step_limit, work);
  if (judgement.counts) return false;

  std::optional<Mismatch> mismatch =
      has_results ? find_mismatch(trial, first, second, options_.ulps, Compared::All)
                  : std::nullopt;
  if (has_results && !mismatch && first.outcome.lost_stores != second.outcome.lost_stores)
    mismatch = {"they store different values out of bounds", {}};
  const bool is_suspect = mismatch || !has_results;
  const bool is_excused = !is_suspect && has_only_undefined_math(first.outcome);
  std::shared_ptr<const Dropped> dropped;
  const std::vector<bool> reached = regions_reached(*trial.plan, 0, first.outcome);
  for (size_t i = 0; i < reached.size(); ++i) {
    Region& region = regions_[0][i];
    if (!reached[i] || region.is_counted) continue;
    region.is_excused = region.is_excused || is_excused;
    if (region.dropped && (!mismatch || !region.dropped->mismatch.empty())) continue;
    if (!dropped)
      dropped = std::make_shared<Dropped>(Dropped{trial, mismatch ? mismatch->what : ""});
    region.dropped = dropped;
    region.is_suspect = is_suspect;
  }
  // The second shader may do anything where only the first is undefined.
  const std::vector<bool> theirs = regions_reached(*trial.plan, 1, second.outcome);
  const bool refines = has_results && !second.outcome.has_fault() && !judgement.depends_on_order;
  for (size_t i = 0; i < theirs.size(); ++i) {
    if (theirs[i] && (is_excused || refines)) regions_[1][i].is_excused = true;
  }
  return has_only_undefined_math(first.outcome) && add_tried(*trial.plan, first.outcome);
}

double Coverage::share_reached(size_t side) const {
  const Program& program = plan_.pipelines[side].last();
  double all = 0, reached = 0;
  for (size_t i = 0; i < program.regions.size(); ++i) {
    const u32 weight = program.sites[program.regions[i].site].weight;
    all += weight;
    reached += regions_[side][i].is_counted ? weight : 0;
  }
  return all == 0 ? 1 : reached / all;
}

// The code of different compilers differs everywhere. So two shaders of unknown origin are taken to
// come from one compiler only if all the code that ran is the same in both.
bool Coverage::is_code_comparable() const {
  if (options_.relation != Relation::Unknown) return options_.relation == Relation::SameLanguage;
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < regions_[side].size(); ++i) {
      const Region& region = regions_[side][i];
      if (region.is_counted && !region.has_twin && code_[side].regions[i].matters) return false;
    }
  }
  return true;
}

Doubt Coverage::explain(const Dropped& dropped, std::string what, Loc loc, u64 step_limit) const {
  const std::optional<Report> cause = find_fault(dropped.trial, options_, step_limit);
  Options lenient = options_;
  lenient.allows_undefined_math = true;
  const bool is_math = cause && !find_fault(dropped.trial, lenient, step_limit);
  what += cause ? ", because the first shader has undefined behaviour in them"
                : ", because the first shader's results depend on the order of its invocations";
  if (!dropped.mismatch.empty()) what += "\n  in one of them, " + dropped.mismatch;
  return {std::move(what), advice_for(cause, is_math, options_.flag_for), 0, loc, cause};
}

std::optional<Doubt> Coverage::doubt_about_dropped_runs(u64 step_limit) const {
  const bool alike = is_code_comparable();
  for (size_t i = 0; i < regions_[0].size(); ++i) {
    const Region& region = regions_[0][i];
    if (!is_unreached(0, i) || !region.dropped) continue;
    const bool differs = alike && !region.has_twin && !region.is_excused;
    const bool has_evidence =
        !region.dropped->mismatch.empty() || (region.is_suspect && !region.has_twin);
    // A Select often guards against a value that only an undefined run has, such as a NaN.
    if (differs || (has_evidence && !code_[0].regions[i].is_choice))
      return explain(*region.dropped, "the runs that reached this code did not count",
                     code_[0].regions[i].loc, step_limit);
  }
  if (!hidden_) return std::nullopt;
  return explain(*hidden_, "the runs in which they differ did not count", Loc::None, step_limit);
}

std::optional<Doubt> Coverage::find_unreached_difference(const Coverage* other) const {
  if (!is_code_comparable()) return std::nullopt;
  const SettingSpeller flag_for = options_.flag_for;
  for (const u32 side : {1U, 0U}) {
    for (size_t i = 0; i < regions_[side].size(); ++i) {
      const Region& region = regions_[side][i];
      if (!is_unreached(side, i) || region.has_twin || region.is_excused) continue;
      if (other != nullptr && !other->is_unreached(side, i)) continue;
      return Doubt{"no run that counted reached this code, and the other shader does not have it",
                   formatted("give inputs that lead there with {}, {} or {}, or raise {}",
                             flag_for(Setting::SetValue), flag_for(Setting::Buffer),
                             flag_for(Setting::Texture), flag_for(Setting::Runs)),
                   side, code_[side].regions[i].loc};
    }
  }
  return std::nullopt;
}

std::optional<Doubt> Coverage::find_unreached() const {
  for (const u32 side : {1U, 0U}) {
    for (size_t i = 0; i < regions_[side].size(); ++i) {
      const Code::Region& region = code_[side].regions[i];
      if (is_unreached(side, i) && !region.is_choice && !regions_[side][i].has_twin)
        return Doubt{"no run that counted reached this code", {}, side, region.loc};
    }
  }
  return std::nullopt;
}

void Coverage::add_doubts(Verdict& verdict, u64 step_limit) const {
  std::vector<Doubt>& doubts = verdict.doubts;
  if (std::optional<Doubt> dropped = doubt_about_dropped_runs(step_limit)) {
    doubts.push_back(std::move(*dropped));
  } else if (std::optional<Doubt> unreached = find_unreached_difference()) {
    // Runs with a fault are repeated and continued past it, but a run that hit the step limit
    // cannot be. So the limit may be why this code was not reached.
    const bool is_cut_short = verdict.obstacle && verdict.obstacle->fault == Fault::StepLimit;
    if (is_cut_short) {
      unreached->cause = verdict.obstacle;
      unreached->advice +=
          "\n  some runs did not end; " + advice_for(verdict.obstacle, false, options_.flag_for);
    }
    const bool is_pinned = options_.adjust || !options_.fixed.empty() || options_.picture_size;
    if (is_pinned && !is_cut_short) {
      verdict.left_out = std::move(unreached);
    } else {
      doubts.push_back(std::move(*unreached));
    }
  }
  for (const Slot slot : written_[1]) {
    if (std::ranges::count(written_[0], slot) != 0) continue;
    doubts.push_back({formatted("only the second shader writes the output {}", slot_text(slot)),
                      "to compare it, write it in the first shader too", 1});
    break;
  }
}

}  // namespace shale::compare
