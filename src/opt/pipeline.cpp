#include "opt/pipeline.h"

#include "analysis/call_graph.h"
#include "opt/passes.h"

namespace shale::opt {

std::span<const std::string_view> pass_names() {
  static constexpr std::string_view kNames[] = {"inline", "promote", "unroll", "dead-code",
                                                "legalize-exits"};
  return kNames;
}

void run_pipeline(ir::Module& module, bool optimize, const PassObserver& observer,
                  const std::function<bool()>& resolve) {
  inline_calls(module, optimize ? Inlining::All : Inlining::Required);
  if (observer) observer("inline");

  const std::vector<u32> functions = analysis::callees_first(module);
  const auto run = [&](std::string_view name, bool (*pass)(ir::Module&, ir::Function&)) {
    bool changed = false;
    for (const u32 function : functions)
      changed = pass(module, module.functions[function]) || changed;
    if (observer) observer(name);
    return changed;
  };

  if (optimize) {
    // Promoting an index can make the array that it indexes promotable.
    if (run("promote", promote_variables)) run("promote", promote_variables);
    if (run("unroll", unroll_loops)) run("promote", promote_variables);
    run("dead-code", remove_dead_code);
    if (resolve && resolve()) run("dead-code", remove_dead_code);
  }
  if (run("legalize-exits", legalize_exits) && optimize) {
    run("promote", promote_variables);
    run("dead-code", remove_dead_code);
  }
}

}  // namespace shale::opt
