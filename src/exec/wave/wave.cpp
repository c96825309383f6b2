#include "exec/wave/wave.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "exec/wave/derivatives.h"
#include "exec/wave/images.h"
#include "exec/wave/matrices.h"
#include "exec/wave/printing.h"
#include "exec/wave/subgroups.h"

namespace shale::exec {

Wave::Wave(Run& run, u32 stage, ThreadResults& results, GroupMembership group)
    : settings_(run.settings),
      stage_(stage),
      is_last_stage_(stage + 1 == run.programs.size()),
      program_(run.programs[stage]),
      results_(results),
      positions_(program_.constants->wave_size()),
      flow_(size32(positions_), program_.join_count, settings_.reverses),
      registers_(program_, flow_.wave_size()),
      reporter_(run, stage, results, flow_, positions_),
      space_(run, stage, results, group, flow_, reporter_),
      arithmetic_(program_.constants->module(), registers_, reporter_),
      memory_(program_, registers_, flow_, space_, reporter_) {}

void Wave::start(LaneMask lanes, LaneMask helpers) {
  flow_.start(lanes, helpers);
  next_step_ = program_.first_step;
  steps_ = 0;
  traced_ = {};
  if (!settings_.traced || !is_last_stage_) return;
  for (const u32 lane : Lanes(lanes & ~helpers)) {
    if (positions_[lane] == settings_.traced) traced_ |= LaneMask::of(lane);
  }
}

// The kernel computes every lane, active or not. The evaluator then redoes the lanes that have an
// undefined operand, or all active lanes if the kernel met an unusual case.
SHALE_ALWAYS_INLINE inline void Wave::run_lane_step(const Step& step) {
  LaneMask redone = flow_.active();
  if (step.kernel != nullptr &&
      step.kernel(registers_.words(step.to), registers_.words(step.a), registers_.words(step.b),
                  registers_.words(step.c), flow_.wave_size()))
    redone &= registers_.undefined_lanes(step.a) | registers_.undefined_lanes(step.b) |
              registers_.undefined_lanes(step.c);
  registers_.mark_defined(step.to);
  if (redone.none()) return;
  reporter_.set_site(step.site);
  steps_ += redone.count();
  arithmetic_.run_scalar(program_.lane_operations[step.skip], redone);
}

WaveRequest Wave::resume() {
  const Step* const steps = program_.steps.data();
  const auto lanes_with_true = [&](u32 cell) {
    return nonzero_lanes(registers_.words(cell), flow_.wave_size());
  };
  for (const Step* next = steps + next_step_;; ++steps_) {
    const Step* step = next++;
    // The cases that start a region of code end with `break`, and the others with `continue`.
    switch (step->kind) {
      case StepKind::Lane: run_lane_step(*step); continue;
      case StepKind::Move: registers_.move(step->to, step->a, flow_); continue;
      case StepKind::Undefine:
        registers_.undefine(step->to, step->a, origin_at(step->site, Cause::Unset));
        continue;
      case StepKind::Jump: flow_.jump(step->to); continue;
      case StepKind::Kill: flow_.kill(); continue;
      case StepKind::Probe: {
        const LaneMask lanes = flow_.active_without_helpers(), taken = lanes_with_true(step->a);
        if ((lanes & taken).any()) results_.reached[step->site] = 1;
        if ((lanes & ~taken).any()) results_.reached[step->site + 1] = 1;
        continue;
      }
      case StepKind::Branch:
        reporter_.set_site(step->site);
        check_condition({step->a, step->a, Scalar::Bool}, "decides a branch");
        flow_.branch(lanes_with_true(step->a), step->to);
        break;
      case StepKind::Join: flow_.join(step->to); break;
      case StepKind::Call: flow_.push_call(static_cast<u32>(step - steps)); [[fallthrough]];
      case StepKind::Repeat:
        reporter_.set_site(step->site);
        check_step_limit();
        next = steps + step->to;
        continue;
      case StepKind::Return:
        flow_.join(step->to);
        step = steps + flow_.pop_call();
        next = step + 1;
        if (!flow_.calls().empty()) break;
        results_.steps += steps_;
        results_.longest_wave = std::max(results_.longest_wave, steps_);
        reporter_.set_site(0);
        return WaveFinished{};
      case StepKind::Operation: {
        reporter_.set_site(step->site);
        const std::optional<WaveRequest> request = run_operation(program_.operations[step->to]);
        if (!request) continue;
        next_step_ = static_cast<u32>(next - steps);
        return *request;
      }
    }
    if (flow_.active().none()) {
      next = steps + step->skip;
    } else if (flow_.active_without_helpers().any()) {
      results_.reached[step->site] = 1;
    }
  }
}

void Wave::check_condition(ScalarCells condition, std::string_view use) {
  const LaneMask lanes = registers_.undefined_lanes(condition) & flow_.active_without_helpers();
  if (lanes.any())
    reporter_.check_defined(registers_.get(condition, lanes.lowest()).origin, lanes.lowest(), use);
}

void Wave::check_step_limit() {
  if (steps_ <= settings_.step_limit) return;
  const LaneMask preferred = flow_.active_without_helpers();
  reporter_.stop(Fault::StepLimit, (preferred.any() ? preferred : flow_.active()).lowest(),
                 formatted("the shader has not finished after {} steps", settings_.step_limit),
                 Report::Note{Loc::None, formatted("if it is only slow, raise {}",
                                                   settings_.flag_for(Setting::MaxSteps))});
}

std::optional<WaveRequest> Wave::run_operation(const Operation& operation) {
  constexpr u32 kAtomicsPerTurn = 1024;
  constexpr u64 kStepsPerAccess = 2, kExtraStepsPerTexel = 8;
  const LaneMask active = flow_.active();
  // Most operations run lane by lane, and cost one step for each lane. Addresses, loads and stores
  // have faster paths, so they cost a fixed amount plus what they report.
  const bool is_access =
      operation.kind == OperationKind::Address || operation.kind == OperationKind::Memory;
  if (operation.kind != OperationKind::Trace)
    steps_ += is_access ? kStepsPerAccess : active.count();
  for (const u32 cell : operation.result.cells) registers_.mark_defined(cell);
  switch (operation.kind) {
    case OperationKind::Whole: arithmetic_.run_whole(operation, flow_.active_lanes()); break;
    case OperationKind::Pair: arithmetic_.run_pair(operation, flow_.active_lanes()); break;
    case OperationKind::Conversion:
      arithmetic_.run_conversion(operation, flow_.active_lanes());
      break;
    case OperationKind::DynamicComponent:
      arithmetic_.run_dynamic_component(operation, flow_.active_lanes());
      break;
    case OperationKind::Address: steps_ += memory_.compute_address(operation); break;
    case OperationKind::Memory: steps_ += memory_.load_or_store(operation); break;
    case OperationKind::Atomic:
      memory_.run_atomic(operation);
      if (++atomics_this_turn_ < kAtomicsPerTurn) break;
      atomics_this_turn_ = 0;
      return YieldRequest{};
    case OperationKind::Image:
      steps_ += active.count() * kExtraStepsPerTexel;
      run_image_operation(operation, program_.constants->module().types, flow_, positions_,
                          registers_, space_, reporter_);
      break;
    case OperationKind::Derivative: run_derivative(operation, active, registers_, reporter_); break;
    case OperationKind::Interpolation:
      run_interpolation(operation, active, registers_, space_);
      break;
    case OperationKind::Subgroup:
      run_subgroup_operation(operation, active, flow_.wave_size(), registers_, reporter_);
      break;
    case OperationKind::Matrix:
      steps_ += run_matrix_operation(operation, *program_.constants, active, registers_, space_,
                                     reporter_);
      break;
    case OperationKind::Printf:
      for (const u32 lane : Lanes(flow_.active_without_helpers()))
        results_.printed.emplace_back(results_.unit,
                                      format_printf(operation, lane, registers_, reporter_));
      break;
    case OperationKind::Trace: trace(operation); break;
    case OperationKind::Control: return run_control(operation);
  }
  return std::nullopt;
}

std::optional<WaveRequest> Wave::run_control(const Operation& operation) {
  switch (operation.inst->op) {
    case Op::Switch: run_switch(operation); break;
    case Op::ControlBarrier:
      if (spv::Scope{registers_.words(operation.operands[0].cells[0])[0]} != spv::Scope::Subgroup)
        return BarrierRequest{reporter_.site(), flow_.calls(), flow_.active(),
                              flow_.launched() & ~flow_.active()};
      space_.pass_wave_barrier();
      break;
    case Op::DemoteToHelperInvocation: demote(); break;
    case Op::IsHelperInvocationEXT:
      for (const u32 lane : flow_.active_lanes())
        registers_.set(operation.result[0], lane, {u64{flow_.helpers().has(lane)}});
      break;
    default:  // Unreachable
      for (const u32 lane : flow_.active_lanes())
        reporter_.report(Fault::Unreachable, lane,
                         [] { return "code that is marked as unreachable is reached"; });
      flow_.kill();
  }
  return std::nullopt;
}

void Wave::run_switch(const Operation& operation) {
  const ScalarCells selector = operation.operands[0][0];
  check_condition(selector, "decides a switch");
  for (const u32 lane : Lanes(flow_.active())) {
    const u32 label = registers_.words(selector.low)[lane];
    const auto found = std::ranges::lower_bound(operation.cases, std::pair(label, 0U));
    const bool has_case = found != operation.cases.end() && found->first == label;
    flow_.send(LaneMask::of(lane), has_case ? found->second : operation.offset);
  }
}

void Wave::demote() {
  flow_.demote();
  const std::vector<Varying>& inputs = program_.interface->inputs;
  const auto input =
      std::ranges::find(inputs, slot_of(spv::BuiltIn::HelperInvocation), &Varying::slot);
  if (input == inputs.end()) return;
  for (const u32 lane : flow_.active_lanes())
    registers_.set_word(program_.input_cells[static_cast<size_t>(input - inputs.begin())], lane, 1);
}

void Wave::trace(const Operation& operation) {
  constexpr size_t kMostEvents = 2'000'000;
  const LaneMask lanes = flow_.active() & traced_;
  if (lanes.none()) return;
  results_.trace_is_cut = results_.trace.size() == kMostEvents;
  if (results_.trace_is_cut) return;
  TraceEvent event{stage_, program_.sites[reporter_.site()].loc, {}, {}};
  describe_traced_value(operation, lanes.lowest(), *program_.constants, registers_, event);
  results_.trace.emplace_back(results_.unit, std::move(event));
}

}  // namespace shale::exec
