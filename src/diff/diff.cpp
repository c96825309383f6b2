// The search. A third of the runs are new; the others change an earlier one that reached new code.
#include "diff/diff.h"

#include <algorithm>

#include "diff/outputs.h"

namespace shale::diff {
namespace {

using namespace exec;

constexpr u32 kMostRuns = 2000, kLeastRuns = 24;
constexpr u64 kWork = 200'000'000;  // in steps
constexpr u64 kFirstStepLimit = 1'000'000, kLastStepLimit = 32'000'000;
constexpr u32 kFirstDataBytes = 4096, kMostDataBytes = 1 << 20;

Result run_side(const Trial& trial, size_t side, Settings settings) {
  Result result{trial.job, {}};
  settings.compares = true;
  result.outcome = trial.plan->pipelines[side].run(result.job, settings);
  return result;
}

const Report* fault_of(const Outcome& outcome) {
  const auto found = std::ranges::find_if_not(outcome.reports, &Report::is_warning);
  return found == outcome.reports.end() ? nullptr : &*found;
}

// A stage may leave some of its outputs undefined, but not all, and may store no undefined value.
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

struct Judgement {
  Result first;
  Outcome second;
  std::optional<Difference> difference;
  bool counts = false;
};

Judgement judge(const Trial& trial, const Options& options, u64 step_limit) {
  Settings settings{step_limit, 1, options.allows_undefined_math, true, false, {}};
  Judgement judgement{run_side(trial, 0, settings), {}, {}};
  const Result& first = judgement.first;
  if (first.outcome.has_fault()) return judgement;
  // Far beyond what any rewrite costs, so that stopping there means that it does not end.
  Settings patient = settings;
  patient.step_limit = std::max(first.outcome.longest_wave * 100, kLastStepLimit);
  Result second = run_side(trial, 1, patient);
  const Report* fault = fault_of(second.outcome);
  const std::optional<Mismatch> mismatch =
      fault != nullptr ? Mismatch{"the second shader has a fault where the first has none", {}}
                       : find_mismatch(trial, first, second, options.ulps);
  if (mismatch) {
    // Invocations of the first may race on a buffer, and then there is no one right result.
    settings.reverses = true;
    const Result reversed = run_side(trial, 0, settings);
    if (reversed.outcome.has_fault() ||
        (first.outcome.printed.empty() && find_mismatch(trial, first, reversed, options.ulps)))
      return judgement;
    judgement.difference = {mismatch->what, trial.job,
                            fault != nullptr ? std::optional(*fault) : std::nullopt,
                            mismatch->resource, first.job};
  }
  judgement.counts = is_defined_enough(trial, first.outcome);
  judgement.second = std::move(second.outcome);
  return judgement;
}

class Search {
 public:
  Search(Stage first, Stage second, const Options& options)
      : stages_{first, second}, options_(options), values_(options.seed, stages_) {
    const std::vector<SpecConstant> theirs = spec_constants_of(*second.module);
    for (const SpecConstant& constant : spec_constants_of(*first.module)) {
      // Against a shader that has no such constant, only the default means anything.
      if (!options.fixed.contains(constant.id) &&
          std::ranges::count(theirs, constant.id, &SpecConstant::id) != 0)
        varied_.push_back(constant);
    }
    add_first_plan();
    add_plan_with_wide_groups();
  }

  Verdict run() {
    const auto has_budget = [&] {
      if (options_.runs) return verdict_.runs < *options_.runs;
      return verdict_.runs < kMostRuns &&
             (work_ < kWork * (verdict_.counted == 0 ? 4 : 1) || verdict_.runs < kLeastRuns);
    };
    while (!verdict_.difference && has_budget()) attempt(next_trial());
    for (size_t side = 0; side < 2; ++side) verdict_.reached[side] = share_reached(side);
    if (verdict_.counted == 0 && !verdict_.obstacle) explain_undefined_outputs();
    return std::move(verdict_);
  }

 private:
  // Instructions are the same under any plan, but sites are not, so they are found by their order.
  static std::vector<u32> regions_of(const Program& program) {
    std::vector<u32> regions;
    for (u32 site = 0; site < program.sites.size(); ++site) {
      if (program.sites[site].weight != 0) regions.push_back(site);
    }
    return regions;
  }

  static bool add_reached(std::vector<bool>& known, const Plan& plan, size_t side,
                          const Outcome& outcome) {
    const std::vector<u32> regions = regions_of(plan.pipelines[side].last());
    known.resize(regions.size());
    bool is_new = false;
    for (size_t i = 0; i < regions.size() && !outcome.reached.empty(); ++i) {
      is_new = is_new || (outcome.reached[regions[i]] && !known[i]);
      known[i] = known[i] || outcome.reached[regions[i]];
    }
    return is_new;
  }

  double share_reached(size_t side) const {
    const Program& program = plans_[0]->pipelines[side].last();
    const std::vector<u32> regions = regions_of(program);
    double all = 0, reached = 0;
    for (size_t i = 0; i < regions.size(); ++i) {
      all += program.sites[regions[i]].weight;
      reached +=
          i < reached_[side].size() && reached_[side][i] ? program.sites[regions[i]].weight : 0;
    }
    return all == 0 ? 1 : reached / all;
  }

  // The defaults need not make a shader: they can leave an array with no elements.
  void add_first_plan() {
    constexpr u32 kTries = 64;
    std::optional<Refusal> of_defaults;
    Specializations chosen = options_.fixed;
    for (u32 tries = 0; tries < (varied_.empty() ? 1 : kTries); ++tries) {
      try {
        return plans_.push_back(std::make_shared<Plan>(
            stages_[0], stages_[1], chosen, options_.wave_size.value_or(kDefaultWaveSize)));
      } catch (const Refusal& refusal) {
        if (!of_defaults) of_defaults = refusal;
      }
      chosen = changed(options_.fixed);
    }
    throw Refusal(*of_defaults);
  }

  // A specialized work group is 1 wide by default, and few shaders work like that. Another constant
  // with the same id often tells what was meant.
  void add_plan_with_wide_groups() {
    const ir::Module& module = *stages_[0].module;
    const ir::Value size = stages_[0].entry->workgroup_size;
    if (!size || plans_[0]->interface(0).group_size[0] != 1 || module[size].count == 0 ||
        !module.is(module[size].operands()[0], ir::GlobalKind::SpecScalar))
      return;
    const ir::Decoration* id =
        module.declaration_of(module[size].operands()[0]).find(spv::Decoration::SpecId);
    Specializations chosen = plans_[0]->specializations;
    for (const SpecConstant& constant : varied_) {
      if (id == nullptr || constant.id != module.number_of(id->operands[0])) continue;
      if (constant.default_bits > 1 || !chosen.contains(constant.id))
        chosen[constant.id] =
            constant.default_bits > 1 ? constant.default_bits : plans_[0]->wave_size;
    }
    likely_plan_ = plan_for(chosen, plans_[0]);
  }

  u64 any_value_of(const SpecConstant& constant) {
    Random& random = values_.random;
    if (!is_integer(constant.scalar) || random.one_in(4))
      return values_.value(constant.scalar,
                           {Style::Wholes::Constants, {}, Style::Reals::Steps, {}, 0}, false);
    return random.pick<u64>({0, 1, 1, 2, 3, 4, 8, 16, 32, 32, 64, 128, constant.default_bits + 1,
                             constant.default_bits * 2});
  }

  Specializations changed(Specializations chosen) {
    Random& random = values_.random;
    for (u32 count = varied_.empty() ? 0 : random.pick({1U, 1U, 2U, size32(varied_)}); count != 0;
         --count) {
      const SpecConstant& constant = varied_[random.below(varied_.size())];
      chosen[constant.id] = truncate_bits(any_value_of(constant), constant.scalar);
    }
    return chosen;
  }

  std::shared_ptr<const Plan> vary(const std::shared_ptr<const Plan>& base) {
    return plan_for(changed(base->specializations), base);
  }

  // Constants can be chosen so that no shader is left; `base` is then used as it is.
  std::shared_ptr<const Plan> plan_for(const Specializations& chosen,
                                       std::shared_ptr<const Plan> base) {
    constexpr u32 kMostCells = 1 << 16;
    for (const std::shared_ptr<const Plan>& plan : plans_) {
      if (plan->specializations == chosen) return plan;
    }
    try {
      auto plan = std::make_shared<const Plan>(stages_[0], stages_[1], chosen, base->wave_size);
      const Program& program = plan->pipelines[0].last();
      work_ += program.steps.size() * u64{100};
      if (program.cell_count > std::max(kMostCells, plans_[0]->pipelines[0].last().cell_count) ||
          program.shared_size > std::max(kMostCells, plans_[0]->pipelines[0].last().shared_size))
        return base;
      if (plans_.size() < kLeastRuns) plans_.push_back(plan);
      return plan;
    } catch (const Refusal&) {
      return base;
    }
  }

  Trial next_trial() {
    constexpr u32 kPlainRuns = 6;
    Random& random = values_.random;
    const bool is_plain = verdict_.runs < kPlainRuns,
               varies = !is_plain && !varied_.empty() && random.one_in(3);
    parent_.reset();
    if (is_plain || kept_.empty() || random.one_in(3)) {
      const std::shared_ptr<const Plan>& start =
          likely_plan_ && verdict_.runs % 8 != 1 ? likely_plan_ : plans_[0];
      const std::shared_ptr<const Plan>& base = is_plain || kept_.empty() || random.one_in(2)
                                                    ? start
                                                    : kept_[random.below(kept_.size())].trial.plan;
      const Style style = values_.next_style();
      return generate(varies ? vary(base) : base, values_, style, data_bytes_);
    }
    // The latest have come furthest.
    const size_t back =
        random.below(random.one_in(2) ? std::min<size_t>(kept_.size(), 2) : kept_.size());
    parent_ = kept_.size() - 1 - back;
    const Trial& parent = kept_[*parent_].trial;
    Trial trial = varies ? generate(vary(parent.plan), values_, parent.style, data_bytes_) : parent;
    varies ? inherit(trial, parent) : mutate(trial, values_);
    return trial;
  }

  void attempt(Trial trial) {
    Trial adjusted;
    if (options_.adjust) {
      adjusted = trial;
      options_.adjust(adjusted.job);
      adjusted.views.resize(adjusted.job.resources.size());
    }
    Judgement judgement = judge(options_.adjust ? adjusted : trial, options_,
                                options_.step_limit.value_or(step_limit_));
    const Outcome& outcome = judgement.first.outcome;
    const Report* fault = fault_of(outcome);
    ++verdict_.runs;
    const auto [x, y, z] = trial.plan->interface(0).group_size;
    work_ += outcome.steps + judgement.second.steps +
             u64{trial.plan->pipelines[0].last().cell_count} * x * y * z / 16;
    for (const Resource& resource : trial.job.resources) work_ += resource.bytes.size() / 2;
    verdict_.difference = std::move(judgement.difference);
    if (fault == nullptr && !judgement.counts && !undefined_outputs_)
      undefined_outputs_ = options_.adjust ? adjusted : trial;

    bool is_kept = add_reached(tried_, *trial.plan, 0, outcome);
    if (judgement.counts) {
      ++verdict_.counted;
      is_kept = add_reached(reached_[0], *trial.plan, 0, outcome);
      is_kept = add_reached(reached_[1], *trial.plan, 1, judgement.second) || is_kept;
    }
    if (fault != nullptr && make_room_for(*fault, trial)) return;
    // A run that does all that its parent did takes its place, so that parameters wander far.
    std::vector<bool> reached;
    add_reached(reached, *trial.plan, 0, outcome);
    if (is_kept) return kept_.push_back({std::move(trial), std::move(reached)});
    if (parent_ && judgement.counts &&
        std::ranges::equal(reached, kept_[*parent_].reached, std::greater_equal<>()))
      kept_[*parent_].trial = std::move(trial);
  }

  // Tells whether the trial was tried again, with larger buffers.
  bool make_room_for(const Report& fault, const Trial& trial) {
    if (++obstacles_[pair_key(raw(fault.loc), raw(fault.fault))] > most_obstacles_) {
      ++most_obstacles_;
      verdict_.obstacle = fault;
    }
    if (fault.fault == Fault::StepLimit) work_ += step_limit_;
    if (fault.fault == Fault::StepLimit && verdict_.counted == 0 && verdict_.runs % 4 == 0)
      step_limit_ = std::min(step_limit_ * 2, kLastStepLimit);
    if (fault.needed_bytes <= data_bytes_ || fault.needed_bytes > kMostDataBytes / 2 ||
        is_retrying_ || verdict_.runs == options_.runs)
      return false;
    Trial larger =
        generate(trial.plan, values_, trial.style,
                 static_cast<u32>(std::min<u64>(fault.needed_bytes * 8, kMostDataBytes)));
    inherit(larger, trial);
    data_bytes_ = std::min(data_bytes_ * 2, kFirstDataBytes * 4);
    is_retrying_ = true;
    attempt(std::move(larger));
    is_retrying_ = false;
    return true;
  }

  // Outputs were only marked; a plain run says what is wrong with them.
  void explain_undefined_outputs() {
    if (!undefined_outputs_) return;
    const Outcome outcome = undefined_outputs_->plan->pipelines[0].run(
        undefined_outputs_->job,
        {kLastStepLimit, 1, options_.allows_undefined_math, false, false, {}});
    if (const Report* fault = fault_of(outcome)) verdict_.obstacle = *fault;
  }

  std::array<Stage, 2> stages_;
  const Options& options_;
  ValueSource values_;
  std::vector<SpecConstant> varied_;
  std::vector<std::shared_ptr<const Plan>> plans_;
  std::shared_ptr<const Plan> likely_plan_;
  struct Kept {
    Trial trial;
    std::vector<bool> reached;
  };
  std::vector<Kept> kept_;
  std::optional<size_t> parent_;  // of the trial at hand
  std::optional<Trial> undefined_outputs_;
  std::vector<bool> tried_, reached_[2];
  FlatMap<u32> obstacles_;
  u32 most_obstacles_ = 0;
  u32 data_bytes_ = kFirstDataBytes;
  u64 step_limit_ = kFirstStepLimit;
  u64 work_ = 0;
  bool is_retrying_ = false;
  Verdict verdict_;
};

}  // namespace

Verdict compare(Stage first, Stage second, const Options& options) {
  return Search(first, second, options).run();
}

bool differ_on(Stage first, Stage second, const Job& job, const Options& options) {
  Trial trial{std::make_shared<Plan>(first, second, job.specializations,
                                     job.wave_size.value_or(kDefaultWaveSize)),
              {},
              job,
              {},
              {},
              {}};
  trial.views.resize(job.resources.size());
  for (const Need& need : trial.plan->needs) {
    const Binding* binding = find_binding(job, need.descriptor);
    for (const u32 resource : binding != nullptr ? binding->resources : std::vector<u32>()) {
      for (const View& view : need.views) trial.views[resource].push_back(&view);
    }
  }
  return judge(trial, options, options.step_limit.value_or(kLastStepLimit)).difference.has_value();
}

}  // namespace shale::diff
