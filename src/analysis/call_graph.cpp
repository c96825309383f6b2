#include "analysis/call_graph.h"

namespace shale::analysis {

std::vector<u32> callees_first(const ir::Module& module) {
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
  for (const ir::EntryPoint& entry : module.entry_points) {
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

}  // namespace shale::analysis
