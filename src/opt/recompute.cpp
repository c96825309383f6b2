// Rematerialization. Value numbering can keep `p + 1`, `p + 2` and `p + 3` live for a long time,
// where keeping `p` and adding again would take one register.
#include <vector>

#include "analysis/pressure.h"
#include "analysis/structure.h"
#include "ir/rearrange.h"
#include "opt/passes.h"

namespace shale::opt {

using namespace ir;

bool recompute_offsets(const Context& context, Function& function) {
  constexpr u32 kFar = 64, kMostUses = 3;
  const u32 size = function.size();
  if (size < kFar) return false;
  struct Use {
    u32 user;
    Value* operand;
  };
  constexpr u32 kUnseen = 1;
  // For each `base + constant`: its latest use, or kUnseen before the first. 0 for other
  // instructions.
  std::vector<u32> last_seen(size + 1);
  std::vector<Use> far_uses;
  for (u32 at = 0; at < size; ++at) {
    const Inst& inst = function.insts[at];
    if (is_marker(inst.op)) continue;
    for (Value& operand : inst.operands()) {
      u32& seen = last_seen[operand.row(size)];
      if (seen == 0) continue;
      seen == kUnseen || at - seen < kFar ? void(seen = at) : far_uses.push_back({at, &operand});
    }
    if ((inst.op == Op::IAdd || inst.op == Op::ISub) && inst[0].is_local() && inst[1].is_global())
      last_seen[at] = kUnseen;
  }
  if (far_uses.size() <= kMostUses) return false;

  const std::vector<u32> uses = analysis::count_uses(function);
  const analysis::Structure structure(function);
  std::erase_if(far_uses, [&](const Use& use) {
    const u32 sum = use.operand->index();
    return uses[sum] > kMostUses || structure.parent(use.user) != structure.parent(sum);
  });
  std::vector<u32> far_offsets(size);  // by base
  for (const Use& use : far_uses) ++far_offsets[function[*use.operand][0].index()];
  std::erase_if(far_uses, [&](const Use& use) {
    return far_offsets[function[*use.operand][0].index()] <= kMostUses;
  });
  if (far_uses.empty() || analysis::peak_pressure(context.module, function) <= kHarmlessPressure)
    return false;

  std::vector<u32> order;
  auto use = far_uses.begin();
  for (u32 at = 0; at < size; ++at) {
    for (; use != far_uses.end() && use->user == at; ++use) {
      Inst again = function[*use->operand];
      again.first_operand = function.operand_arena.copy<Value>(again.operands()).data();
      *use->operand = Value::local(function.size());
      order.push_back(function.size());
      function.insts.push_back(again);
    }
    order.push_back(at);
  }
  rearrange(function, order);
  return true;
}

}  // namespace shale::opt
