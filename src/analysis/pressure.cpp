#include "analysis/pressure.h"

#include <algorithm>

namespace shale::analysis {

using namespace ir;

std::vector<u32> count_uses(const Function& function) {
  std::vector<u32> uses(function.size());
  for (const Inst& inst : function.insts) {
    for (const Value operand : inst.operands()) {
      if (operand.is_local()) ++uses[operand.index()];
    }
  }
  return uses;
}

u32 scalars_in(const Types& types, TypeId id) {
  constexpr u32 kMostLeaves = 1024;
  const Type type = types[id];
  return type.is_numbers()     ? types.component_count(id)
         : type.is_aggregate() ? std::min(type.leaves, kMostLeaves)
                               : 0;
}

// From the end, so the first use that is met is the last.
u32 peak_pressure(const Module& module, const Function& function, std::span<const u32> order) {
  struct Loop {
    u32 opener;
    u32 peak_after;  // of what follows it
  };
  std::vector<u32> position(function.size());
  for (u32 i = 0; i < function.size(); ++i) position[order.empty() ? i : order[i]] = i;
  std::vector<bool> is_live(function.size());
  std::vector<Loop> loops;
  u32 live = 0, peak = 0;
  for (u32 i = function.size(); i-- != 0;) {
    const u32 at = order.empty() ? i : order[i];
    const Inst& inst = function.insts[at];
    if (is_live[at]) live -= scalars_in(module.types, inst.type);
    if (inst.op == Op::End && function.insts[inst.link()].op == Op::Loop)
      loops.push_back({position[inst.link()], std::exchange(peak, live)});
    if (inst.op == Op::Loop) {
      peak = std::max(peak, loops.back().peak_after);
      loops.pop_back();
    }
    for (const Value operand : inst.operands().subspan(is_jump(inst.op) ? 1 : 0)) {
      if (!operand.is_local() || is_live[operand.index()]) continue;
      is_live[operand.index()] = true;
      const u32 scalars = scalars_in(module.types, function[operand].type);
      live += scalars;
      // What comes from outside a loop was also live in the part of it that has been passed.
      for (size_t level = loops.size();
           level != 0 && position[operand.index()] < loops[level - 1].opener; --level)
        (level == loops.size() ? peak : loops[level].peak_after) += scalars;
    }
    peak = std::max(peak, live);
  }
  return peak;
}

}  // namespace shale::analysis
