// The loop over the steps, and control flow.
#include "exec/wave/wave.h"

#include "base/text.h"

namespace shale::exec {

namespace {

// A table, because the oldest vector instructions cannot shift each lane by its own amount.
constexpr auto kBitOfLane = [] {
  std::array<u32, 32> bits{};
  for (u32 i = 0; i < bits.size(); ++i) bits[i] = 1U << i;
  return bits;
}();

}  // namespace

Wave::Wave(Run& run, u32 stage, Findings& findings, Group* group, u32 number)
    : run_(run),
      stage_(stage),
      program_(run.programs[stage]),
      findings_(findings),
      group_(group),
      number_(number),
      size_(program_.constants->wave_size()),
      all_(first_lanes(size_)),
      cells_(size_t{program_.cell_count} * size_),
      undefined_(program_.cell_count),
      origins_(std::make_unique_for_overwrite<Origin[]>(cells_.size())),
      waiting_(program_.join_count) {
  places.resize(size_);
  for (const auto& [index, value] : program_.constant_cells) std::fill_n(cell(index), size_, value);
}

void Wave::start(Mask lanes, Mask helpers) {
  active_ = launched_ = lanes;
  helpers_ = helpers;
  killed_ = traced_ = 0;
  step_ = program_.first_step;
  steps_ = 0;
  if (!run_.settings.traced || stage_ + 1 != run_.programs.size()) return;
  for (const u32 lane : Lanes(lanes & ~helpers))
    traced_ |= places[lane] == run_.settings.traced ? bit_of(lane) : 0;
}

std::optional<u32> Wave::common_built_in(spv::BuiltIn built_in, u32 lane, u32 component) const {
  const auto part_of = [&](Mask mask) {
    return static_cast<u32>((mask & all_) >> component % 4 * 32);
  };
  switch (built_in) {
    case spv::BuiltIn::SubgroupSize: return size_;
    case spv::BuiltIn::SubgroupLocalInvocationId: return lane;
    case spv::BuiltIn::SubgroupEqMask: return part_of(bit_of(lane));
    case spv::BuiltIn::SubgroupLtMask: return part_of(first_lanes(lane));
    case spv::BuiltIn::SubgroupLeMask: return part_of(first_lanes(lane + 1));
    case spv::BuiltIn::SubgroupGeMask: return part_of(~first_lanes(lane));
    case spv::BuiltIn::SubgroupGtMask: return part_of(~first_lanes(lane + 1));
    case spv::BuiltIn::DeviceIndex:
    case spv::BuiltIn::ViewIndex: return 0;
    default: return std::nullopt;
  }
}

Origin Wave::origin_of(Place place, u32 lane) const {
  const u32 index = has_lane(undefined_[place.low], lane) ? place.low : place.high;
  return origins_[size_t{index} * size_ + lane];
}

Origin Wave::origin_of(const Operand& operand, u32 lane) const {
  for (const u32 index : operand.cells) {
    if (has_lane(undefined_[index], lane)) return origins_[size_t{index} * size_ + lane];
  }
  return 0;
}

void Wave::set_origin(u32 index, u32 lane, Origin origin) {
  undefined_[index] =
      origin != 0 ? undefined_[index] | bit_of(lane) : undefined_[index] & ~bit_of(lane);
  origins_[size_t{index} * size_ + lane] = origin;
}

void Wave::fill(const Operand& result, u32 lane, Origin origin) {
  for (const u32 index : result.cells) set_word(index, lane, 0, origin);
}

const u32* Wave::spread_of_active() {
  if (std::exchange(spread_for_, active_) == active_) return spread_.data();
  for (u32 first = 0; first < size_; first += 32) {
    const auto word = static_cast<u32>(active_ >> first);
    for (u32 i = 0; i < 32; ++i) spread_[first + i] = (word & kBitOfLane[i]) != 0 ? ~0U : 0;
  }
  return spread_.data();
}

bool Wave::is_uniform(Place place) {
  const u32 *spread = spread_of_active(), *low = cell(place.low), *high = cell(place.high);
  const u32 first_low = low[lowest_lane(active_)], first_high = high[lowest_lane(active_)];
  if (low[highest_lane(active_)] != first_low) return false;
  u32 differences = 0;
  for (u32 lane = 0, size = size_; lane < size; ++lane)
    differences |= ((low[lane] ^ first_low) | (high[lane] ^ first_high)) & spread[lane];
  return differences == 0 && is_defined(place);
}

void Wave::broadcast(u32 index, u32 from_lane) {
  std::fill_n(cell(index), size_, u32{cell(index)[from_lane]});
  if (!has_lane(undefined_[index], from_lane)) return;
  Origin* origins = &origins_[size_t{index} * size_];
  std::fill_n(origins, size_, Origin{origins[from_lane]});
  undefined_[index] = all_;
}

void Wave::move(u32 to, u32 from) {
  u32* __restrict target = cell(to);
  const u32* source = cell(from);
  if (active_ == launched_) {
    std::copy_n(source, size_, target);
  } else {
    const u32* spread = spread_of_active();
    for (u32 lane = 0, size = size_; lane < size; ++lane)
      target[lane] ^= (target[lane] ^ source[lane]) & spread[lane];
  }
  const Mask undefined = undefined_[from] & active_;
  undefined_[to] = (undefined_[to] & ~active_) | undefined;
  if (undefined == 0) return;
  for (const u32 lane : Lanes(undefined))
    origins_[size_t{to} * size_ + lane] = origins_[size_t{from} * size_ + lane];
}

// Zero, so that what a faulty shader gives does not depend on what ran before.
void Wave::undefine(u32 first, u32 count) {
  std::fill_n(cells_.data() + size_t{first} * size_, size_t{count} * size_, 0);
  std::fill_n(origins_.get() + size_t{first} * size_, size_t{count} * size_, born(Cause::Unset));
  std::fill_n(undefined_.begin() + first, count, all_);
}

Mask Wave::true_lanes(u32 index) const {
  const u32* values = cell(index);
  Mask mask = 0;
  for (u32 first = 0; first < size_; first += 32) {
    u32 word = 0;
    for (size_t i = 0, count = std::min(size_, 32U); i < count; ++i)
      word |= -u32{values[first + i] != 0} & kBitOfLane[i];
    mask |= Mask{word} << first;
  }
  return mask;
}

void Wave::observe_lanes(Place place, std::string_view use) {
  if (const Mask lanes = undefined_[place.low] & active_ & ~helpers_; lanes != 0)
    observe(origin_of(place, lowest_lane(lanes)), lowest_lane(lanes), use);
}

void Wave::check_step_limit() {
  if (steps_ <= run_.settings.step_limit) return;
  const Mask others = active_ & ~helpers_;
  helpers_ = 0;
  report(
      Fault::StepLimit, lowest_lane(others != 0 ? others : active_),
      [&] {
        return formatted("the shader has not finished after {} steps", run_.settings.step_limit);
      },
      Report::Note{Loc::None, "if it is only slow, raise --max-steps"});
  throw RunStopped{};
}

Wave::Pause Wave::resume() {
  const Step* const steps = program_.steps.data();
  for (const Step* step = steps + step_;; ++step, ++steps_) {
    switch (step->kind) {
      case StepKind::Lane: {
        const bool is_ordinary =
            step->kernel != nullptr &&
            step->kernel(cell(step->to), cell(step->a), cell(step->b), cell(step->c), size_);
        const Mask lanes =
            is_ordinary
                ? (undefined_[step->a] | undefined_[step->b] | undefined_[step->c]) & active_
                : active_;
        undefined_[step->to] = 0;
        if (lanes == 0) continue;
        site_ = step->site;
        run_lanes(program_.lane_operations[step->skip], lanes);
        continue;
      }
      case StepKind::Move: move(step->to, step->a); continue;
      case StepKind::Undefine:
        site_ = step->site;
        undefine(step->to, step->a);
        continue;
      case StepKind::Jump: waiting_[step->to] |= std::exchange(active_, 0); continue;
      case StepKind::Kill: killed_ |= std::exchange(active_, 0); continue;
      case StepKind::Probe: {
        const Mask lanes = active_ & ~helpers_, taken = true_lanes(step->a);
        if ((lanes & taken) != 0) findings_.reached[step->site] = 1;
        if ((lanes & ~taken) != 0) findings_.reached[step->site + 1] = 1;
        continue;
      }
      case StepKind::Branch: {
        site_ = step->site;
        observe_lanes({step->a, step->a, Scalar::Bool}, "decides a branch");
        const Mask taken = true_lanes(step->a);
        waiting_[step->to] |= active_ & ~taken;
        active_ &= taken;
        break;
      }
      case StepKind::Join: active_ = std::exchange(waiting_[step->to], 0); break;
      case StepKind::Repeat:
        site_ = step->site;
        check_step_limit();
        step = steps + step->to - 1;
        continue;
      case StepKind::Call:
        site_ = step->site;
        check_step_limit();
        calls_.push_back(static_cast<u32>(step - steps));
        step = steps + step->to - 1;
        continue;
      case StepKind::Return:
        active_ = std::exchange(waiting_[step->to], 0);
        step = steps + calls_.back();
        calls_.pop_back();
        if (!calls_.empty()) break;
        findings_.steps += steps_;
        findings_.longest_wave = std::max(findings_.longest_wave, steps_);
        site_ = 0;
        return Pause::Finished;
      case StepKind::Operation: {
        site_ = step->site;
        step_ = static_cast<u32>(step - steps) + 1;
        if (run_operation(program_.operations[step->to])) return Pause::AtBarrier;
        // A wave that spins on an atomic must let the others run.
        constexpr u32 kAtomicsPerTurn = 1024;
        if (atomics_ < kAtomicsPerTurn) continue;
        atomics_ = 0;
        return Pause::Yielded;
      }
    }
    if (active_ == 0) {
      step = steps + step->skip - 1;
    } else if ((active_ & ~helpers_) != 0) {
      findings_.reached[step->site] = 1;
    }
  }
}

// Tells whether the wave must wait at a barrier.
bool Wave::run_operation(const Operation& operation) {
  // What goes lane by lane counts for each. Accesses often do not, and count for themselves.
  const bool counts_itself =
      operation.family == Family::Address || operation.family == Family::Memory;
  if (operation.family != Family::Trace) steps_ += counts_itself ? 2 : lane_count(active_);
  for (const u32 index : operation.result.cells) undefined_[index] = 0;
  switch (operation.family) {
    case Family::Numbers: run_numbers(operation); break;
    case Family::Pair: run_pair(operation); break;
    case Family::Conversion: run_conversion(operation); break;
    case Family::Component: run_component(operation); break;
    case Family::Address: run_address(operation); break;
    case Family::Memory: run_memory(operation); break;
    case Family::Atomic: run_atomic(operation); break;
    case Family::Image: run_image(operation); break;
    case Family::Derivative: run_derivative(operation); break;
    case Family::Subgroup: run_subgroup(operation); break;
    case Family::Matrix: run_matrix(operation); break;
    case Family::Trace: run_trace(operation); break;
    case Family::Control: return run_control(operation);
  }
  return false;
}

bool Wave::run_control(const Operation& operation) {
  switch (operation.inst->op) {
    case Op::Switch:
      observe_lanes(operation.operands[0][0], "decides a switch");
      for (const u32 lane : Lanes(std::exchange(active_, 0))) {
        const u32 selector = cell(operation.operands[0].cells[0])[lane];
        const auto found = std::ranges::lower_bound(operation.cases, std::pair(selector, 0U));
        waiting_[found != operation.cases.end() && found->first == selector ? found->second
                                                                            : operation.offset] |=
            bit_of(lane);
      }
      break;
    case Op::ControlBarrier: return reach_barrier(operation);
    case Op::DemoteToHelperInvocation: demote(); break;
    case Op::IsHelperInvocationEXT:
      for (const u32 lane : active_lanes())
        set(operation.result[0], lane, {u64{has_lane(helpers_, lane)}});
      break;
    case Op::Unreachable:
      for (const u32 lane : active_lanes())
        report(Fault::Unreachable, lane,
               [] { return "code that is marked as unreachable is reached"; });
      killed_ |= std::exchange(active_, 0);
      break;
    default: run_printf(operation);
  }
  return false;
}

bool Wave::reach_barrier(const Operation& operation) {
  const u32 scope = cell(operation.operands[0].cells[0])[0];
  if (group_ == nullptr || spv::Scope{scope} == spv::Scope::Subgroup) {
    order_own_accesses();
    return false;
  }
  if (active_ == launched_) return true;
  report(
      Fault::DivergentBarrier, lowest_lane(active_),
      [] {
        return "this barrier is under divergence: not every invocation of the work group reaches "
               "it";
      },
      Report::Note{Loc::None, describe_lane(lowest_lane(launched_ & ~active_)) + " does not"});
  throw RunStopped{};
}

void Wave::report_barrier(const Wave& absent, bool has_finished) {
  const std::string other = absent.describe_lane(0);
  report(
      Fault::DivergentBarrier, 0,
      [] {
        return "this barrier is under divergence: not every invocation of the work group reaches "
               "it";
      },
      Report::Note{program_.sites[absent.site_].loc,
                   other + (has_finished ? " has finished" : " waits here instead")});
  throw RunStopped{};
}

void Wave::demote() {
  helpers_ |= active_;
  const std::vector<Varying>& inputs = program_.interface->inputs;
  const auto input =
      std::ranges::find(inputs, slot_of(spv::BuiltIn::HelperInvocation), &Varying::slot);
  if (input == inputs.end()) return;
  for (const u32 lane : active_lanes())
    set_word(program_.input_cells[static_cast<size_t>(input - inputs.begin())], lane, 1);
}

}  // namespace shale::exec
