#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "opt/passes.h"

namespace shale::cost {
struct GpuDriver;
}

// A pipeline is a constant list of steps. This file has the types of such a list, the code that
// runs one, and the steps that the pipelines share.
namespace shale::driver {

// Called after each pass, with the pass's name.
using PassObserver = std::function<void(std::string_view pass, const ir::Module& module)>;

// What the steps of one run share.
struct PassState {
  opt::Context context;
  const PassObserver& observer;  // may be empty
  bool is_hlsl = false;
  const cost::GpuDriver* gpu_driver = nullptr;  // only for the cost model
  // The functions that passes visit, callees first. Each step that inlines updates the list.
  std::vector<u32> functions = {};
  bool has_changed = false;         // by any pass of this run
  bool may_have_dead_code = false;  // a pass has changed the code since "dead-code" last ran
};

struct Step;

// A view of an array of steps. std::span would need Step to be complete here.
struct Steps {
  constexpr Steps() = default;
  template <size_t kCount>
  constexpr Steps(const Step (&steps)[kCount]) : first(steps), count(kCount) {}

  const Step* first = nullptr;
  size_t count = 0;
};

struct Step {
  // A pass has a name, and `run` returns whether it changed the code. A step without a name is a
  // condition or bookkeeping, which the observer does not see.
  std::string_view name;
  bool (*run)(PassState& state);
  Steps if_true = {};  // these run next if `run` returned true
};

void run_steps(Steps steps, PassState& state);

namespace steps {

template <bool (*kPass)(const opt::Context&, ir::Function&)>
bool on_each_function(PassState& state) {
  bool changed = false;
  for (const u32 function : state.functions)
    changed = kPass(state.context, state.context.module.functions[function]) || changed;
  return changed;
}

constexpr Step when(bool (*condition)(PassState&), Steps steps) { return {{}, condition, steps}; }
constexpr Step all(Steps steps) {
  return when([](PassState&) { return true; }, steps);
}
// Runs `pass`, and then `steps` if the pass changed the code.
constexpr Step if_changed(Step pass, Steps steps) { return {pass.name, pass.run, steps}; }

constexpr Step kPromote{"promote", on_each_function<opt::promote_variables>};
constexpr Step kSplit{"split", on_each_function<opt::split_variables>};
constexpr Step kConstants{"constants", on_each_function<opt::propagate_constants>};
constexpr Step kCopies{"copies", on_each_function<opt::replace_copies>};
constexpr Step kUntangle{"untangle", on_each_function<opt::untangle_blocks>};
constexpr Step kMemory{"memory", on_each_function<opt::forward_memory>};
constexpr Step kDeadCode{"dead-code", on_each_function<opt::remove_dead_code>};
constexpr Step kLegalizeExits{"legalize-exits", on_each_function<opt::legalize_exits>};
constexpr Step kHoist{"hoist", on_each_function<opt::hoist_invariants>};
constexpr Step kNarrow{"narrow", on_each_function<opt::narrow_loads>};

constexpr Step kPromoteOnce[] = {kPromote};
constexpr Step kDeadCodeOnce[] = {kDeadCode};
constexpr Step kTidy[] = {kMemory, kDeadCode};

// Once an index variable is promoted it may be a constant, which makes its array promotable. So
// promotion runs again.
constexpr Step kToSsa[] = {if_changed(kPromote, kPromoteOnce), if_changed(kSplit, kPromoteOnce)};

constexpr Step kCleanUp[] = {
    kUntangle,
    kMemory,
    when([](PassState& state) { return state.may_have_dead_code; }, kDeadCodeOnce),
};

// Optimizes the flag variables that "legalize-exits" adds. None of these passes creates a new
// illegal exit.
constexpr Step kAfterLegalizingExits[] = {kPromote, kConstants, kDeadCode, kUntangle, all(kTidy)};

constexpr Step kRecompute[] = {{"recompute", on_each_function<opt::recompute_offsets>}};
constexpr Step kReorder[] = {
    when([](PassState& state) { return !state.context.options.for_size; }, kRecompute),
    {"schedule", on_each_function<opt::schedule>},
};
constexpr Step kLowerPressure =
    when([](PassState& state) { return !state.context.options.keeps_order; }, kReorder);

}  // namespace steps
}  // namespace shale::driver
