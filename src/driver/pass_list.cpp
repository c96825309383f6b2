#include "driver/pass_list.h"

#include <span>

namespace shale::driver {

void run_steps(Steps steps, PassState& state) {
  for (const Step& step : std::span(steps.first, steps.count)) {
    const bool result = step.run(state);
    if (!step.name.empty()) {
      state.has_changed = state.has_changed || result;
      state.may_have_dead_code =
          step.run != steps::kDeadCode.run && (state.may_have_dead_code || result);
      if (state.observer) state.observer(step.name, state.context.module);
    }
    if (result) run_steps(step.if_true, state);
  }
}

}  // namespace shale::driver
