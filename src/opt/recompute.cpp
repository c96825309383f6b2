// Merging equal values can keep `p + 1`, `p + 2` and `p + 3` alive for long, where `p` would do.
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
  const std::vector<u32> uses = analysis::count_uses(function);
  const analysis::Structure structure(function);
  std::vector<u32> last_seen(size), far_offsets(size);  // the second by base
  std::vector<Use> far_uses;
  for (u32 at = 0; at < size; ++at) {
    if (is_marker(function.insts[at].op)) continue;
    for (Value& operand : function.insts[at].operands()) {
      if (!operand.is_local()) continue;
      const Inst& sum = function[operand];
      const u32 index = operand.index();
      if ((sum.op != Op::IAdd && sum.op != Op::ISub) || !sum[0].is_local() || !sum[1].is_global())
        continue;
      if (last_seen[index] == 0 || at - last_seen[index] < kFar) {
        last_seen[index] = at;
      } else if (uses[index] <= kMostUses && structure.parent(at) == structure.parent(index)) {
        far_uses.push_back({at, &operand});
        ++far_offsets[sum[0].index()];
      }
    }
  }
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
