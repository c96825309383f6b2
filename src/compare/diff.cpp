// The search for a difference, which works like a coverage-guided fuzzer. A third of the trials are
// generated afresh. The others are mutations of an earlier trial that reached new code.
#include "compare/diff.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <span>
#include <utility>

#include "compare/coverage.h"
#include "compare/declarations.h"

namespace shale::compare {
namespace {

using namespace exec;

constexpr u32 kMostRuns = 2000, kLeastRuns = 24;
// A search starts with kPlainRuns small trials near the origin, and then kLargeRuns large ones.
constexpr u32 kPlainRuns = 6, kLargeRuns = 4;
constexpr u64 kWork = 200'000'000;  // the budget of a search, in executor steps
constexpr u64 kFirstStepLimit = 1'000'000;
constexpr u32 kFirstDataBytes = 4096, kMostDataBytes = 1 << 20, kMostFarBytes = 8 << 20;
// Limits on the length of resource arrays: in one trial, and summed over all retries with longer
// arrays.
constexpr u32 kMostArrayElements = 4096, kArrayElementBudget = 1 << 16;

class Search {
 public:
  Search(Stage first, Stage second, const Options& options)
      : stages_{first, second},
        options_(options),
        values_(options.seed, stages_),
        varied_(constants_to_vary()),
        plans_{first_plan()},
        coverage_(*plans_[0], options),
        varies_waves_(!options.wave_size &&
                      (plans_[0]->reads(spv::BuiltIn::SubgroupSize) ||
                       (options.relation != Relation::Compiled && plans_[0]->sees_waves()))) {
    add_plan_with_wide_groups();
    for (const double number : options.pinned_numbers) values_.add_pinned(number);
  }

  Verdict run() {
    while (!verdict_.difference && has_budget()) attempt(next_trial());
    if (!options_.runs && verdict_.counted != 0 && plans_[0]->reads(spv::BuiltIn::FragCoord))
      sweep_picture();
    for (size_t side = 0; side < 2; ++side) verdict_.reached[side] = coverage_.share_reached(side);
    if (verdict_.difference) return std::move(verdict_);
    if (!verdict_.obstacle && undefined_outputs_)
      verdict_.obstacle = find_fault(*undefined_outputs_, options_, kLastStepLimit);
    if (verdict_.counted == 0) return std::move(verdict_);
    coverage_.add_doubts(verdict_, step_limit());
    if (verdict_.left_out) check_pins_are_the_cause();
    if (!verdict_.left_out) verdict_.unreached = coverage_.find_unreached();
    for (Doubt& doubt : compare_declarations(*plans_[0], stages_, coverage_.code(), options_))
      verdict_.doubts.push_back(std::move(doubt));
    return std::move(verdict_);
  }

 private:
  bool has_budget() const {
    if (options_.runs) return verdict_.runs < *options_.runs;
    return verdict_.runs < kMostRuns &&
           (work_ < kWork * (verdict_.counted == 0 ? 4 : 1) || verdict_.runs < kLeastRuns);
  }

  // Unreached code is blamed on the user's pinned inputs only if a search without them does reach
  // it. Otherwise it becomes a doubt.
  void check_pins_are_the_cause() {
    Options unpinned = options_;
    unpinned.adjust = nullptr;
    unpinned.fixed.clear();
    unpinned.picture_size.reset();
    std::optional<Doubt> unreached;
    try {
      Search other(stages_[0], stages_[1], unpinned);
      other.only_explores_ = true;
      while (other.has_budget() && coverage_.find_unreached_difference(&other.coverage_))
        other.attempt(other.next_trial());
      unreached = coverage_.find_unreached_difference(&other.coverage_);
    } catch (const Refusal&) {
      unreached = verdict_.left_out;
    }
    if (!unreached) return;
    verdict_.doubts.push_back(std::move(*unreached));
    verdict_.left_out.reset();
  }

  // Only constants that both shaders have are varied. The others keep their default values.
  std::vector<SpecConstant> constants_to_vary() const {
    const std::vector<SpecConstant> theirs = spec_constants_of(*stages_[1].module);
    std::vector<SpecConstant> constants = spec_constants_of(*stages_[0].module);
    std::erase_if(constants, [&](const SpecConstant& constant) {
      return options_.fixed.contains(constant.id) ||
             std::ranges::count(theirs, constant.id, &SpecConstant::id) == 0;
    });
    return constants;
  }

  // The default specializations may not be valid: they can leave an array with no elements. Random
  // ones are tried then.
  std::shared_ptr<const Plan> first_plan() {
    constexpr u32 kTries = 64;
    std::optional<Refusal> of_defaults;
    Specializations chosen = options_.fixed;
    for (u32 tries = 0; tries < (varied_.empty() ? 1 : kTries); ++tries) {
      try {
        return std::make_shared<Plan>(stages_[0], stages_[1], chosen,
                                      options_.wave_size.value_or(kDefaultWaveSize));
      } catch (const Refusal& refusal) {
        if (!of_defaults) of_defaults = refusal;
      }
      chosen = changed(options_.fixed);
    }
    throw Refusal(*of_defaults);
  }

  // A work group size that is a specialization constant is 1 by default, and few shaders work with
  // that. So add a plan with a more realistic size: the default of another constant with the same
  // id, or else the wave size.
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
    likely_plan_ = plan_for(chosen, plans_[0]->wave_size, plans_[0]);
  }

  u64 any_value_of(const SpecConstant& constant) {
    Random& random = values_.random;
    if (!is_integer(constant.scalar) || random.one_in(4))
      return values_.value(constant.scalar,
                           {Style::Integers::Constants, {}, Style::Floats::Steps, {}, 0}, false);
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
    if (varies_waves_ && (varied_.empty() || values_.random.one_in(4)))
      return plan_for(base->specializations, values_.random.pick({8U, 16U, 32U, 64U, 128U}), base);
    return plan_for(changed(base->specializations), base->wave_size, base);
  }

  // Returns the plan for these choices, or `base` if they make a shader invalid or too large.
  std::shared_ptr<const Plan> plan_for(const Specializations& chosen, u32 wave_size,
                                       std::shared_ptr<const Plan> base) {
    constexpr u32 kMostCells = 1 << 16;
    for (const std::shared_ptr<const Plan>& plan : plans_) {
      if (plan->specializations == chosen && plan->wave_size == wave_size) return plan;
    }
    try {
      auto plan = std::make_shared<const Plan>(stages_[0], stages_[1], chosen, wave_size);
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

  u64 step_limit() const { return options_.step_limit.value_or(step_limit_); }

  Sizes sizes(bool is_large) {
    const Triple usual = values_.random.pick<Triple>(
        {{1920, 1080, 64}, {1920, 1080, 16}, {3840, 2160, 256}, {1280, 720, 6}, {512, 512, 32}});
    Sizes sizes{data_bytes_, is_large, usual, options_.picture_size.has_value()};
    if (options_.picture_size)
      std::copy_n(options_.picture_size->begin(), 2, sizes.picture.begin());
    return sizes;
  }

  Trial new_trial(bool is_plain, bool varies) {
    Random& random = values_.random;
    const std::shared_ptr<const Plan>& start =
        likely_plan_ && verdict_.runs % 8 != 1 ? likely_plan_ : plans_[0];
    const std::shared_ptr<const Plan>& base =
        is_plain || corpus_.empty() || random.one_in(2)
            ? start
            : corpus_[random.below(corpus_.size())].trial.plan;
    Style style = values_.next_style();
    const Sizes chosen =
        sizes(!is_plain && (verdict_.runs < kPlainRuns + kLargeRuns || random.one_in(3)));
    // A uniform may hold the size of the framebuffer, so sometimes give every parameter that value.
    if (chosen.is_large && random.one_in(3)) {
      style.same = chosen.picture[0];
      style.parameters = Style::Integers::Same;
      style.parameter_floats = Style::Floats::Sizes;
    }
    return generate(varies ? vary(base) : base, values_, style, chosen);
  }

  Trial next_trial() {
    Random& random = values_.random;
    const bool is_plain = verdict_.runs < kPlainRuns,
               varies = !is_plain && (!varied_.empty() || varies_waves_) && random.one_in(3);
    parent_.reset();
    if (verdict_.runs < kPlainRuns + kLargeRuns || corpus_.empty() || random.one_in(3))
      return new_trial(is_plain, varies);
    // Prefer the latest trials, which have reached furthest.
    const size_t back =
        random.below(random.one_in(2) ? std::min<size_t>(corpus_.size(), 2) : corpus_.size());
    parent_ = corpus_.size() - 1 - back;
    const Trial& parent = corpus_[*parent_].trial;
    const bool resizes = !varies && random.one_in(12);
    if (!varies && !resizes) {
      Trial trial = parent;
      mutate(trial, values_);
      return trial;
    }
    const Sizes chosen = sizes(parent.sizes.is_large != resizes);
    Trial trial = generate(varies ? vary(parent.plan) : parent.plan, values_, parent.style, chosen);
    inherit(trial, parent);
    return trial;
  }

  // Returns the picture size that the user has in mind: the one that was given, or else the first
  // two pinned numbers that could be a width and a height.
  std::optional<Triple> known_picture() const {
    constexpr double kLeastSide = 16;
    if (options_.picture_size) return options_.picture_size;
    const auto is_side = [](double number) {
      return number >= kLeastSide && number <= kMostSide && number == std::floor(number);
    };
    const auto width = std::ranges::adjacent_find(
        options_.pinned_numbers, [&](double a, double b) { return is_side(a) && is_side(b); });
    if (width == options_.pinned_numbers.end()) return std::nullopt;
    return Triple{static_cast<u32>(width[0]), static_cast<u32>(width[1]), 1};
  }

  // Runs at random positions can miss a small feature of the picture. So this runs every pixel, one
  // window at a time in random order, as far as a second budget allows.
  void sweep_picture() {
    constexpr std::array<u32, 2> kWindow{128, 64};
    const std::optional<Triple> known = known_picture();
    if (verdict_.difference || (!known && !coverage_.find_unreached_difference())) return;
    Sizes sizes{data_bytes_, true};
    if (known) std::copy_n(known->begin(), 2, sizes.picture.begin());
    sizes.is_picture_given = true;
    sizes.window = kWindow;
    std::vector<Triple> starts;
    for (u32 y = 0; y < sizes.picture[1]; y += kWindow[1]) {
      for (u32 x = 0; x < sizes.picture[0]; x += kWindow[0]) starts.push_back({x, y, 0});
    }
    using enum Style::Floats;
    const Style style{Style::Integers::Small, Style::Integers::Small, Unit, Unit, 4};
    for (const u64 end = work_ + kWork; !starts.empty() && !verdict_.difference && work_ < end;) {
      std::swap(starts[values_.random.below(starts.size())], starts.back());
      Trial trial = generate(plans_[0], values_, style, sizes);
      trial.job.first = {std::min(starts.back()[0], sizes.picture[0] - trial.job.width),
                         std::min(starts.back()[1], sizes.picture[1] - trial.job.height), 0};
      starts.pop_back();
      parent_.reset();
      attempt(std::move(trial));
    }
  }

  Trial adjusted(Trial trial) {
    const size_t generated = trial.job.resources.size();
    options_.adjust(trial.job);
    trial.views.resize(trial.job.resources.size());
    for (size_t i = generated; verdict_.runs == 0 && i < trial.job.resources.size(); ++i) {
      for (const u32 side : std::span(trial.job.resources[i].size).first(2))
        values_.add_pinned(side);
    }
    return trial;
  }

  void attempt(Trial trial) {
    const std::optional<Trial> pinned =
        options_.adjust ? std::optional(adjusted(trial)) : std::nullopt;
    const Trial& tried = pinned ? *pinned : trial;
    Judgement judgement = judge(tried, options_, step_limit());
    const Outcome& outcome = judgement.first.outcome;
    const Report* fault = fault_of(outcome);
    ++verdict_.runs;
    const auto [x, y, z] = trial.plan->interface(0).group_size;
    u64 setup = u64{trial.plan->pipelines[0].last().cell_count} * x * y * z / 16;
    for (const Resource& resource : trial.job.resources) setup += resource.bytes.size() / 2;
    work_ += outcome.steps + judgement.second.outcome.steps + setup;
    if (!only_explores_) verdict_.difference = std::move(judgement.difference);
    if (fault == nullptr && !judgement.counts && !undefined_outputs_) undefined_outputs_ = tried;

    bool is_kept = coverage_.add_tried(*trial.plan, outcome);
    if (judgement.counts) {
      ++verdict_.counted;
      is_kept = coverage_.add_counted(tried, judgement);
    }
    if (verdict_.difference) return;
    if (fault != nullptr && make_room_for(*fault, trial, is_kept)) return;
    // Analysing runs with undefined behaviour may add a quarter to the work, or more if they reach
    // new code.
    if ((!judgement.counts || outcome.has_undefined_math) && (is_kept || extra_work_ < work_ / 4)) {
      if (fault != nullptr) extra_work_ += setup;
      is_kept = coverage_.add_undefined(tried, judgement, step_limit(), extra_work_) || is_kept;
    }
    // A trial that reaches all that its parent did replaces the parent, so that mutations
    // accumulate.
    std::vector<bool> reached = Coverage::regions_reached(*trial.plan, 0, outcome);
    if (is_kept) return corpus_.push_back({std::move(trial), std::move(reached)});
    if (parent_ && judgement.counts &&
        std::ranges::equal(reached, corpus_[*parent_].reached, std::greater_equal<>()))
      corpus_[*parent_].trial = std::move(trial);
  }

  // Records the fault, and retries the trial with larger buffers or arrays if that may avoid it.
  // Returns whether it retried.
  bool make_room_for(const Report& fault, const Trial& trial, bool reached_new_code) {
    if (++obstacles_[pair_key(raw(fault.loc), raw(fault.fault))] > most_obstacles_) {
      ++most_obstacles_;
      verdict_.obstacle = fault;
    }
    if (fault.fault == Fault::StepLimit) work_ += step_limit_;
    if (fault.fault == Fault::StepLimit && verdict_.counted == 0 && verdict_.runs % 4 == 0)
      step_limit_ = std::min(step_limit_ * 2, kLastStepLimit);
    if (fault.needed_elements != 0) return retry_with_longer_arrays(fault.needed_elements, trial);
    if (fault.needed_bytes <= data_bytes_ || fault.needed_bytes > kMostDataBytes / 2 ||
        is_retrying_ || verdict_.runs == options_.runs)
      return false;
    // Work groups far from the origin need large buffers in most runs, and filling those is slow.
    const bool is_far = trial.job.first != Triple{};
    if (is_far && !reached_new_code && far_bytes_ > kMostFarBytes) return false;
    Sizes sizes = trial.sizes;
    sizes.data_bytes =
        static_cast<u32>(std::min<u64>(fault.needed_bytes * (is_far ? 2 : 8), kMostDataBytes));
    if (is_far) far_bytes_ += u64{sizes.data_bytes} * trial.job.bindings.size();
    Trial larger = generate(trial.plan, values_, trial.style, sizes);
    inherit(larger, trial);
    if (!is_far) data_bytes_ = std::min(data_bytes_ * 2, kFirstDataBytes * 4);
    is_retrying_ = true;
    attempt(std::move(larger));
    is_retrying_ = false;
    return true;
  }

  bool retry_with_longer_arrays(u32 needed, const Trial& trial) {
    const bool can_grow = std::ranges::any_of(trial.plan->needs, [&](const Need& need) {
      return need.descriptor.count == 0 || need.descriptor.count >= needed;
    });
    if (!can_grow || needed <= trial.sizes.array_elements || needed > kMostArrayElements ||
        array_elements_ > kArrayElementBudget || is_retrying_ || verdict_.runs == options_.runs)
      return false;
    Sizes sizes = trial.sizes;
    sizes.array_elements = std::bit_ceil(needed);
    sizes.data_bytes = std::min(sizes.data_bytes, kFirstDataBytes);
    array_elements_ += u64{sizes.array_elements} * trial.job.bindings.size();
    Trial longer = generate(trial.plan, values_, trial.style, sizes);
    inherit(longer, trial);
    is_retrying_ = true;
    attempt(std::move(longer));
    is_retrying_ = false;
    return true;
  }

  std::array<Stage, 2> stages_;
  const Options& options_;
  ValueSource values_;
  std::vector<SpecConstant> varied_;
  std::vector<std::shared_ptr<const Plan>> plans_;
  Coverage coverage_;
  bool varies_waves_;
  std::shared_ptr<const Plan> likely_plan_;
  // A trial that reached new code, and is kept to be mutated.
  struct CorpusEntry {
    Trial trial;
    std::vector<bool> reached;
  };
  std::vector<CorpusEntry> corpus_;
  std::optional<size_t> parent_;  // the kept trial that the current one was made from
  std::optional<Trial> undefined_outputs_;
  FlatMap<u32> obstacles_;
  u32 most_obstacles_ = 0;
  u32 data_bytes_ = kFirstDataBytes;
  u64 step_limit_ = kFirstStepLimit;
  u64 work_ = 0, extra_work_ = 0, far_bytes_ = 0, array_elements_ = 0;
  bool is_retrying_ = false;
  bool only_explores_ = false;  // the search only gathers coverage, and ignores differences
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
      for (const BlockView& view : need.views) trial.views[resource].push_back(&view);
    }
  }
  return judge(trial, options, options.step_limit.value_or(kLastStepLimit)).difference.has_value();
}

}  // namespace shale::compare
