#include "analysis/pressure.h"

#include <algorithm>
#include <utility>

#include "base/attributes.h"

namespace shale::analysis {

using namespace ir;

std::vector<u32> count_uses(const Function& function) {
  const u32 size = function.size();
  std::vector<u32> uses(size + 1);
  for (const Inst& inst : function.insts) {
    for (const Value operand : inst.operands()) ++uses[operand.row(size)];
  }
  return uses;
}

Pressure::Pressure(const Module& module, const Function& function)
    : types_(module.types), function_(function), size_(function.size()), held_(size_ + 1) {
  held_.back() = 1;
}

void Pressure::pass(u32 at) {
  const Inst& inst = function_.insts[at];
  live_ -= std::max<u32>(held_[at], 1) - 1;
  if (inst.op == Op::End && function_.insts[inst.link()].op == Op::Loop)
    loops_.push_back({inst.link(), std::exchange(peak_, live_)});
  if (inst.op == Op::Loop) {
    peak_ = std::max(peak_, loops_.back().peak_after);
    loops_.pop_back();
  }
  for (const Value operand : inst.operands().subspan(is_jump(inst.op) ? 1 : 0)) {
    if (held_[operand.row(size_)] != 0) continue;
    const u32 scalars = scalars_in(types_, function_[operand].type);
    held_[operand.index()] = static_cast<u16>(scalars + 1);
    live_ += scalars;
    // A value defined before a loop is live throughout the loop, so it also raises the peak of the
    // part already visited.
    for (u32 level = loops_.size(); level != 0 && operand.index() < loops_[level - 1].opener;
         --level)
      (level == loops_.size() ? peak_ : loops_[level].peak_after) += scalars;
  }
  peak_ = std::max(peak_, live_);
}

SHALE_FLATTEN u32 peak_pressure(const Module& module, const Function& function) {
  Pressure pressure(module, function);
  for (u32 at = function.size(); at-- != 0;) pressure.pass(at);
  return pressure.peak();
}

}  // namespace shale::analysis
