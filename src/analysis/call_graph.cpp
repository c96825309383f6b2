#include "analysis/call_graph.h"

namespace shale::analysis {

std::vector<u32> callees_first(const ir::Module& module) {
  return callees_first(module, module.entry_points);
}

std::vector<u32> callees_first(const ir::Module& module, std::span<const ir::EntryPoint> entries) {
  struct Visit {
    u32 function;
    u32 at;
  };
  std::vector<u32> order;
  std::vector<bool> seen(module.functions.size());
  std::vector<Visit> stack;
  const auto visit = [&](u32 function) {
    if (!seen[function]) stack.push_back({function, 0});
    seen[function] = true;
  };
  for (const ir::EntryPoint& entry : entries) {
    for (visit(entry.function); !stack.empty();) {
      Visit& top = stack.back();
      const ir::Function& function = module.functions[top.function];
      while (top.at < function.size() && function.insts[top.at].op != Op::Call) ++top.at;
      if (top.at < function.size()) {
        visit(function.insts[top.at++][0].index());
      } else {
        order.push_back(top.function);
        stack.pop_back();
      }
    }
  }
  return order;
}

std::vector<bool> globals_used_by(const ir::Module& module, const ir::EntryPoint& entry) {
  std::vector<bool> used(module.global_count());
  for (const u32 function : callees_first(module, {&entry, 1})) {
    for (const ir::Inst& inst : module.functions[function].insts) {
      for (const ir::Value operand : inst.operands()) {
        if (operand.is_global()) used[operand.index()] = true;
      }
    }
  }
  // A variable can start as a pointer to an earlier one.
  for (auto later = module.declarations.rbegin(); later != module.declarations.rend(); ++later) {
    if (used[later->value.index()] && later->initializer) used[later->initializer.index()] = true;
  }
  return used;
}

}  // namespace shale::analysis
