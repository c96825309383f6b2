#include "driver/analysis_pipeline.h"

#include "analysis/call_graph.h"

namespace shale::driver {
namespace steps {
namespace {

bool inline_remaining_calls(PassState& state) {
  if (state.functions.size() <= state.context.module.entry_points.size()) return false;
  opt::inline_all_calls(state.context);
  state.functions = analysis::callees_first(state.context.module);
  return true;
}

template <bool (*kPass)(const opt::Context&, ir::Function&, const cost::GpuDriver&)>
bool as_gpu_driver(PassState& state) {
  bool changed = false;
  for (const u32 index : state.functions) {
    changed =
        kPass(state.context, state.context.module.functions[index], *state.gpu_driver) || changed;
  }
  return changed;
}

// A driver unrolls from the inside out, so each round removes one level of a nest.
bool unroll_in_rounds(PassState& state) {
  static constexpr Step kRound[] = {{"unroll", as_gpu_driver<cost::unroll_as_driver>, kToSsa}};
  constexpr int kMostRounds = 4;
  bool changed = state.has_changed;
  for (int round = 0; round < kMostRounds; ++round) {
    state.has_changed = false;
    run_steps(kRound, state);
    if (!state.has_changed) break;
    changed = true;
  }
  return state.has_changed = changed;
}

constexpr Step kAfterInlining[] = {all(kToSsa), if_changed(kConstants, kTidy)};
constexpr Step kAfterUnrollingAsDriver[] = {kCopies, kDeadCode};
constexpr Step kAfterSelecting[] = {kDeadCode, all(kToSsa)};

// clang-format off
constexpr Step kOptimizeAgain[] = {
    all(kCleanUp),
    if_changed(kLegalizeExits, kAfterLegalizingExits),
    kHoist,
    kLowerPressure,
    kNarrow,
};

constexpr Step kGpuDriver[] = {
    {"inline", inline_remaining_calls, kAfterInlining},
    {"outputs", on_each_function<cost::hold_outputs_in_variables>, kToSsa},
    when(unroll_in_rounds, kAfterUnrollingAsDriver),
    {"select", as_gpu_driver<cost::select_elements>, kAfterSelecting},
    all(kOptimizeAgain),
};
// clang-format on

}  // namespace
}  // namespace steps

void run_gpu_driver_pipeline(const opt::Context& context, const cost::GpuDriver& gpu_driver,
                             const PassObserver& observer) {
  PassState state{context, observer, false, &gpu_driver, analysis::callees_first(context.module)};
  run_steps(steps::kGpuDriver, state);
}

}  // namespace shale::driver
