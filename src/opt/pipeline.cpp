#include "opt/pipeline.h"

#include "analysis/call_graph.h"
#include "opt/passes.h"

namespace shale::opt {

std::span<const std::string_view> pass_names() {
  static constexpr std::string_view kNames[] = {
      "inline", "unchain",   "outputs",  "select",   "promote",       "split",     "constants",
      "unroll", "copies",    "ranges",   "untangle", "memory",        "dead-code", "share",
      "hoist",  "recompute", "schedule", "narrow",   "legalize-exits"};
  return kNames;
}

void run_pipeline(const Context& context, bool optimize, const PassObserver& observer,
                  const std::function<bool()>& resolve) {
  ir::Module& module = context.module;
  module.fast_math = context.options.fast_math;
  module.for_size = context.options.for_size;
  optimize ? inline_calls(context) : inline_required_calls(module);
  if (observer) observer("inline");

  const std::vector<u32> functions = analysis::callees_first(module);
  const auto run = [&](std::string_view name, bool (*pass)(const Context&, ir::Function&)) {
    bool changed = false;
    for (const u32 function : functions)
      changed = pass(context, module.functions[function]) || changed;
    if (observer) observer(name);
    return changed;
  };
  if (module.for_source) run("unchain", unchain_cases);
  if (!optimize) return void(run("legalize-exits", legalize_exits));

  // Promoting an index can make the array that it indexes promotable.
  const auto promote = [&] {
    if (run("promote", promote_variables)) run("promote", promote_variables);
    if (run("split", split_variables)) run("promote", promote_variables);
  };
  const auto tidy = [&] {
    run("memory", forward_memory);
    run("dead-code", remove_dead_code);
  };
  const std::optional<DriverHabits>& habits = context.options.as_driver;
  if (habits) run("outputs", hold_outputs_in_variables);
  promote();
  if (run("constants", propagate_constants)) tidy();
  // The bound of one loop can lie in an array that unrolling another takes apart.
  for (int round = 0; round < (habits ? 4 : 2) && run("unroll", unroll_loops); ++round) promote();
  run("copies", replace_copies);
  run("dead-code", remove_dead_code);
  if (resolve) resolve();
  if (habits && run("select", select_elements)) {
    run("dead-code", remove_dead_code);
    promote();
  }
  // The cost model's constants are fitted to code that still has what this removes.
  if (!habits) run("ranges", apply_ranges);
  const bool was_untangled = run("untangle", untangle_blocks);
  if (run("memory", forward_memory) || was_untangled || resolve || habits)
    run("dead-code", remove_dead_code);
  // No pass from here on makes an exit that SPIR-V lacks.
  if (run("legalize-exits", legalize_exits)) {
    run("promote", promote_variables);
    run("constants", propagate_constants);
    run("dead-code", remove_dead_code);
    run("untangle", untangle_blocks);
    tidy();
  }
  if (context.options.for_size && run("share", share_values)) tidy();
  run("hoist", hoist_invariants);
  if (!habits || !habits->keeps_order) {
    if (!context.options.for_size) run("recompute", recompute_offsets);
    run("schedule", schedule);
  }
  for (const u32 function : functions) explain_leftovers(context, module.functions[function]);
  run("narrow", narrow_loads);
}

}  // namespace shale::opt
