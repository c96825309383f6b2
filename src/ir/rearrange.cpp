#include "ir/rearrange.h"

#include <utility>
#include <vector>

namespace shale::ir {

Function copy_of(const Function& original) {
  Function function = original.view();
  function.value_names = original.value_names;
  for (Inst& inst : function.insts)
    inst.first_operand = function.operand_arena.copy<Value>(inst.operands()).data();
  return function;
}

void rearrange(Function& function, std::span<const u32> order) {
  std::vector<u32> moved_to(function.size());
  for (u32 i = 0; i < order.size(); ++i) moved_to[order[i]] = i;
  Buffer<Inst> insts;
  insts.reserve(size32(order));
  for (const u32 at : order) {
    insts.push_back(function.insts[at]);
    Inst& inst = insts.back();
    if (is_marker(inst.op)) inst.set_link(moved_to[inst.link()]);
    for (Value& operand : inst.operands()) {
      if (operand.is_local()) operand = Value::local(moved_to[operand.index()]);
    }
  }
  function.insts = std::move(insts);
}

void replace_uses(Function& function, std::span<const Value> replacements) {
  for (const Inst& inst : function.insts) {
    for (Value& operand : inst.operands()) {
      while (operand.is_local() && replacements[operand.index()])
        operand = replacements[operand.index()];
    }
  }
}

}  // namespace shale::ir
