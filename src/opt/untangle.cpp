// Removes blocks that are left early, as by an inlined `return`. Such a block is a switch in
// SPIR-V, and some drivers treat it as a loop. If each branch on the way to an exit has only one
// arm that continues, the code after the branch moves into that arm:
//
//   block { if (c) exit; rest; }   becomes   if (c) {} else { rest; }
//
// If the block ends in a loop or a switch, the block's exits inside it become exits of that
// construct. The pass simplifies nothing, and leaves that to the next pass.
#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/structure.h"
#include "ir/copier.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;

class Untangler {
 public:
  Untangler(const Context& context, const Function& source)
      : context_(context),
        source_(source),
        structure_(source),
        chosen_(source.size()),
        result_(source.blank()),
        builder_(context.module, result_, Builder::Mode::AsWritten, source.size()),
        copier_(builder_, source) {}

  bool choose_blocks() {
    bool any = false;
    for (u32 at = 0; at < source_.size(); ++at) {
      if (source_.insts[at].op == Op::Block) any = choose(at) || any;
    }
    return any;
  }

  Function run() {
    copy_range(0, source_.size());
    return std::move(result_);
  }

 private:
  // Each branch nests the rest one level deeper, and has a Param for every value of the block.
  static constexpr u32 kMostBranches = 32, kDeepest = 128;

  const Inst& what_follows(u32 opener) const {
    const u32 end = source_.end_of(opener);
    return source_.insts[end + 1 + source_.param_count(end)];
  }

  bool can_take_rest(u32 opener, u32 block) const {
    const Inst& rest = what_follows(opener);
    if (rest.op == Op::Exit && rest[0].index() == block) return true;
    const u32 edge = structure_.last_edge(source_.end_of(opener));
    return edge == Structure::kNone || (source_.insts[opener].op == Op::If &&
                                        structure_.previous_edge(edge) == Structure::kNone);
  }

  bool choose(u32 block) {
    const u32 end = source_.end_of(block), values = source_.param_count(end);
    SmallVector<u32, kMostBranches> branches;
    for (u32 edge = structure_.last_edge(end); edge != Structure::kNone;
         edge = structure_.previous_edge(edge)) {
      SmallVector<u32, kMostBranches> way;  // from the inside out
      for (u32 at = structure_.parent(edge); at != block; at = structure_.parent(at)) {
        if (source_.insts[at].op != Op::If) way.clear();
        if (way.size() == kMostBranches) return false;
        way.push_back(at);
      }
      for (const u32 at : way) {
        if (std::ranges::count(branches, at) != 0) continue;
        if (branches.size() == kMostBranches || !can_take_rest(at, block) ||
            source_.insts[at].op == Op::Block)
          return false;
        branches.push_back(at);
      }
    }
    constexpr u32 kCostOfBlock = 8;
    if (context_.options.for_size && branches.size() * (values + 1) > values + kCostOfBlock)
      return false;
    for (const u32 at : branches) chosen_[at] = 1;
    chosen_[block] = 1;
    return true;
  }

  u32 copy_range(u32 at, u32 end) {
    while (at < end) {
      const Inst& inst = source_.insts[at];
      if (inst.op == Op::Exit && std::ranges::count(taking_over_, inst[0].index()) != 0) {
        copier_.bind_params(structure_.join_of(at), copier_[Values(edge_values(inst))]);
        builder_.exit(copier_.label_of(inst[0]),
                      copier_[Values(edge_values(what_follows(inst[0].index())))]);
        at = copier_.after(at);
        continue;
      }
      if (inst.op != Op::Block || chosen_[at] == 0 || builder_.depth() > kDeepest) {
        at = copier_.copy(at);
        continue;
      }
      builder_.set_loc(source_.insts[at].loc);
      copy_tail(at + 1, at, builder_.begin_block());
      at = copier_.after(copier_.bind_params(source_.end_of(at), builder_.end()) - 1);
    }
    return at;
  }

  // Copies from `at` up to each exit of `block`, and emits an exit of `around` in its place.
  void copy_tail(u32 at, u32 block, Label around) {
    while (builder_.reachable()) {
      const Inst& inst = source_.insts[at];
      if (inst.op == Op::Exit && inst[0].index() >= block) {
        const ValueVector values = copier_[Values(edge_values(inst))];
        if (inst[0].index() == block) return builder_.exit(around, values);
        at = copier_.bind_params(structure_.join_of(at), values);
      } else if (inst.op == Op::Block || chosen_[at] == 0) {
        at = copy_range(at, (opens_construct(inst.op) ? source_.end_of(at) : at) + 1);
      } else if (inst.op != Op::If) {
        take_over_exits(at, block, around);
      } else if (const Value condition = copier_[inst[0]]; context_.module.is_constant(condition)) {
        at = 1 + (context_.module[condition].bits != 0 ? at : inst.link());
      } else {
        builder_.set_loc(inst.loc);
        const Label branch = builder_.begin_if(condition, inst[1].index());
        copy_tail(at + 1, block, branch);
        builder_.begin_else();
        copy_tail(inst.link() + 1, block, branch);
        const ValueVector values(builder_.end());
        if (builder_.reachable()) builder_.exit(around, values);
      }
    }
  }

  void take_over_exits(u32 opener, u32 block, Label around) {
    const u32 first = copier_.copy(opener);
    copier_.bind_label(block, builder_.innermost());
    taking_over_.push_back(opener);
    copy_range(first, source_.end_of(opener));
    taking_over_.pop_back();
    copier_.leave_region();
    const ValueVector values(builder_.end());
    if (builder_.reachable()) builder_.exit(around, values);
  }

  const Context& context_;
  const Function& source_;
  Structure structure_;
  std::vector<u8> chosen_;  // the blocks to remove, and the constructs that hold their exits
  std::vector<u32> taking_over_;
  Function result_;
  Builder builder_;
  Copier copier_;
};

}  // namespace

bool untangle_blocks(const Context& context, Function& function) {
  if (!contains(function, Op::Block)) return false;
  Untangler untangler(context, function);
  if (!untangler.choose_blocks()) return false;
  function = untangler.run();
  return true;
}

}  // namespace shale::opt
