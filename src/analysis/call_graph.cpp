#include "analysis/call_graph.h"

#include <algorithm>
#include <span>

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
  // Finds an operand that is a function which has not been visited yet.
  const auto unseen_operand = [&](const ir::Inst& inst) {
    return std::ranges::find_if(inst.operands(), [&](ir::Value operand) {
      return module.is(operand, ir::GlobalKind::Function) && !seen[module[operand].bits];
    });
  };
  const auto reaches_callee = [&](const ir::Inst& inst) {
    return inst.op == Op::Call ||
           (module.has_function_operands && unseen_operand(inst) != inst.operands().end());
  };
  for (const ir::EntryPoint& entry : entries) {
    for (visit(entry.function); !stack.empty();) {
      Visit& top = stack.back();
      const ir::Function& function = module.functions[top.function];
      while (top.at < function.size() && !reaches_callee(function.insts[top.at])) ++top.at;
      if (top.at == function.size()) {
        order.push_back(top.function);
        stack.pop_back();
      } else if (function.insts[top.at].op == Op::Call) {
        visit(function.insts[top.at++][0].index());
      } else {
        visit(static_cast<u32>(module[*unseen_operand(function.insts[top.at])].bits));
      }
    }
  }
  return order;
}

std::vector<u32> operand_functions(const ir::Module& module) {
  std::vector<u32> functions;
  for (u32 i = 0; module.has_function_operands && i < module.global_count(); ++i) {
    const ir::Global& global = module[ir::Value::global(i)];
    if (global.kind == ir::GlobalKind::Function) functions.push_back(static_cast<u32>(global.bits));
  }
  return functions;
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
  // A variable's initializer can be a pointer to an earlier variable.
  for (auto later = module.declarations.rbegin(); later != module.declarations.rend(); ++later) {
    if (used[later->value.index()] && later->initializer) used[later->initializer.index()] = true;
  }
  return used;
}

}  // namespace shale::analysis
