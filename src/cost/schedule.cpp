// A bottom-up list scheduler. From the end of a block to its start, it picks the ready instruction
// that leaves the fewest registers live.
#include <algorithm>
#include <climits>
#include <tuple>
#include <utility>
#include <vector>

#include "cost/code.h"

namespace shale::cost {
namespace {

class Scheduler {
 public:
  explicit Scheduler(Code& code)
      : code_(code), definer_(code.registers.size(), kNone), is_live_(code.registers.size()) {}

  void reorder(CodeBlock& block) {
    if (block.instrs.size() < 3) return;
    const u32 peak = std::ranges::max(pressure_in(code_, block, is_live_));
    std::vector<Instr> other = order(block);
    block.instrs.swap(other);
    if (std::ranges::max(pressure_in(code_, block, is_live_)) >= peak) block.instrs.swap(other);
  }

 private:
  template <class Visit>
  void for_each_earlier(const Instr& instr, u32 at, Visit visit) const {
    for (const u32 use : code_.uses(instr)) {
      if (definer_[use] != kNone) visit(definer_[use]);
    }
    for (u32 i = fences_[at].first; i < fences_[at].second; ++i) visit(ordered_[i]);
  }

  // Side effects keep their order, and an Ordered instruction such as a load does not cross one.
  void find_dependencies(const CodeBlock& block) {
    const u32 count = size32(block.instrs);
    fences_.assign(count, {});
    waiting_.assign(count, 0);
    ordered_.clear();
    u32 last_effect = 0;
    for (u32 at = 0; at < count; ++at) {
      const Instr& instr = block.instrs[at];
      const Nature nature = info(instr.op).nature;
      if (nature >= Nature::Ordered) {
        const bool has_effect =
            !ordered_.empty() &&
            info(block.instrs[ordered_[last_effect]].op).nature == Nature::Effect;
        fences_[at] = {last_effect, nature == Nature::Effect ? size32(ordered_)
                                                             : last_effect + (has_effect ? 1 : 0)};
        if (nature == Nature::Effect) last_effect = size32(ordered_);
        ordered_.push_back(at);
      }
      for_each_earlier(instr, at, [&](u32 earlier) { ++waiting_[earlier]; });
      std::fill_n(definer_.begin() + instr.first_def, instr.def_count, at);
    }
  }

  // Gives the change in live halves from scheduling `instr` next. A branch always wins, to stay
  // last.
  int growth(const Instr& instr) const {
    int halves = instr.op == Mop::Branch ? INT_MIN / 2 : 0;
    for (u32 def = instr.first_def; def < instr.first_def + instr.def_count; ++def)
      halves -= is_live_[def] ? code_.registers[def].halves : 0;
    for (const u32 use : code_.uses(instr))
      halves += is_live_[use] ? 0 : code_.registers[use].halves;
    return halves;
  }

  std::vector<Instr> order(const CodeBlock& block) {
    // Considering only the most recently readied instructions keeps this linear, and finishes one
    // expression before it starts the next.
    constexpr size_t kWindow = 24;
    find_dependencies(block);
    std::vector<u32> ready;
    for (u32 at = 0; at < waiting_.size(); ++at) {
      if (waiting_[at] == 0) ready.push_back(at);
    }
    for (const u32 each : block.live_out) is_live_[each] = true;
    std::vector<Instr> result(block.instrs.size());
    for (size_t slot = result.size(); slot-- != 0;) {
      size_t best = ready.size() - 1;
      int least = INT_MAX;
      for (size_t i = ready.size(); i-- > ready.size() - std::min(ready.size(), kWindow);) {
        const int own = growth(block.instrs[ready[i]]);
        if (own < least || (own == least && ready[i] > ready[best]))
          std::tie(best, least) = std::pair(i, own);
      }
      const u32 at = ready[best];
      ready.erase(ready.begin() + static_cast<std::ptrdiff_t>(best));
      const Instr& instr = result[slot] = block.instrs[at];
      std::fill_n(is_live_.begin() + instr.first_def, instr.def_count, false);
      for (const u32 use : code_.uses(instr)) is_live_[use] = true;
      for_each_earlier(instr, at, [&](u32 earlier) {
        if (--waiting_[earlier] == 0) ready.push_back(earlier);
      });
    }
    for (const Instr& instr : result)
      std::fill_n(definer_.begin() + instr.first_def, instr.def_count, kNone);
    for (const std::vector<u32>* list : {&block.live_in, &block.parameters}) {
      for (const u32 each : *list) is_live_[each] = false;
    }
    return result;
  }

  Code& code_;
  std::vector<u32> definer_;  // by register, within the block
  std::vector<bool> is_live_;
  std::vector<u32> waiting_, ordered_;
  std::vector<std::pair<u32, u32>>
      fences_;  // by instruction: the range of `ordered_` that it must follow
};

}  // namespace

void schedule(Code& code) {
  Scheduler scheduler(code);
  for (CodeBlock& block : code.blocks) scheduler.reorder(block);
}

}  // namespace shale::cost
