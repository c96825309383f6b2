#include "read/spirv/flow_graph.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/text.h"

namespace shale::spirv {

FlowGraph::FlowGraph(const Binary& binary, std::span<const Instruction> instructions)
    : binary_(binary) {
  if (instructions.empty() || instructions[0].op != Op::Label)
    throw ReadError{"a function has no body"};
  size_t count = 0;
  for (auto at = instructions.begin(); at != instructions.end() && at->op != Op::FunctionEnd; ++at)
    count += at->op == Op::Label ? 1 : 0;
  blocks_.reserve(count);
  labels_.reserve(count);
  for (size_t at = 0; instructions[at].op != Op::FunctionEnd;) {
    const size_t first = at++;
    size_t last = first;
    for (; at < instructions.size() && instructions[at].op != Op::Label &&
           instructions[at].op != Op::FunctionEnd;
         ++at) {
      // Debug information may follow the terminator.
      const Op op = instructions[at].op;
      if (op != Op::Line && op != Op::NoLine && op != Op::ExtInst &&
          instructions[at].opcode != kExtInstWithForwardRefs)
        last = at;
    }
    if (at == instructions.size() || last == first)
      instructions[first].fail("this block does not end");
    Block& block = blocks_.emplace_back();
    block.label = labels_.emplace_back(&instructions[first]);
    block.terminator = &instructions[last];
    if (const Op before = instructions[last - 1].op;
        before == Op::SelectionMerge || before == Op::LoopMerge)
      block.merge = &instructions[--last];
    block.body = instructions.subspan(first + 1, last - first - 1);
  }
  for (Block& block : blocks_) connect(block);
  find_dominators(put_in_order());
}

u32 FlowGraph::block_of(u32 label, const Instruction& user) const {
  const Instruction* wanted = binary_.find(label);
  const auto found = std::ranges::lower_bound(labels_, wanted, std::less<>());
  if (found == labels_.end() || *found != wanted)
    user.fail(formatted("%{} is not a block of this function", label));
  return static_cast<u32>(found - labels_.begin());
}

std::vector<FlowGraph::SwitchTarget> FlowGraph::targets_of(const Instruction& inst) const {
  const Instruction& type = binary_.definition(binary_.definition(inst[0], inst).type, inst);
  if (type.op != Op::TypeInt) inst.fail("the selector of a switch must be an integer");
  const bool wide = type[0] == 64;
  std::vector<SwitchTarget> targets;
  for (size_t at = 2; at < inst.operands.size(); at += wide ? 3 : 2)
    targets.push_back({inst[at] | (wide ? u64{inst[at + 1]} << 32 : 0),
                       block_of(inst[at + (wide ? 2 : 1)], inst)});
  return targets;
}

void FlowGraph::connect(Block& block) {
  const Instruction& last = *block.terminator;
  if (last.op == Op::Branch) block.successors = {block_of(last[0], last)};
  if (last.op == Op::BranchConditional || last.op == Op::Switch)
    block.successors = {block_of(last[1], last)};
  if (last.op == Op::BranchConditional && last[1] != last[2])
    block.successors.push_back(block_of(last[2], last));
  if (last.op == Op::Switch) {
    FlatMap<bool> seen;
    seen[block.successors[0]] = true;
    for (const SwitchTarget& target : targets_of(last)) {
      if (!std::exchange(seen[target.block], true)) block.successors.push_back(target.block);
    }
  }
  if (block.merge == nullptr) return;
  block.merge_block = block_of((*block.merge)[0], *block.merge);
  if (block.merge->op == Op::LoopMerge)
    block.continue_block = block_of((*block.merge)[1], *block.merge);
}

// Numbers the reachable blocks in reverse postorder, and returns them in that order.
std::vector<u32> FlowGraph::put_in_order() {
  std::vector<u32> order;
  std::vector<bool> seen(size());
  std::vector<std::pair<u32, u32>> stack{{0, 0}};
  seen[0] = true;
  while (!stack.empty()) {
    const Block& block = blocks_[stack.back().first];
    const u32 step = stack.back().second++, count = size32(block.successors);
    if (step == count + 2) {
      order.push_back(stack.back().first);
      stack.pop_back();
      continue;
    }
    const u32 next = step == 0   ? block.merge_block
                     : step == 1 ? block.continue_block
                                 : block.successors[count + 1 - step];
    if (next == kNone || seen[next]) continue;
    seen[next] = true;
    stack.emplace_back(next, 0);
  }
  std::reverse(order.begin(), order.end());
  for (u32 i = 0; i < order.size(); ++i) blocks_[order[i]].order = i;
  return order;
}

// Structured control flow is reducible, so one pass over the forward edges is enough.
void FlowGraph::find_dominators(const std::vector<u32>& order) {
  for (const u32 index : order) {
    const Block& block = blocks_[index];
    if (block.forward_edges > 1 && !block.is_declared)
      blocks_[block.dominator].joins.push_back(index);
    const auto declare = [&](u32 target) {
      if (target == kNone || blocks_[target].is_declared || blocks_[target].order <= block.order)
        return;
      blocks_[target].is_declared = true;
      blocks_[target].dominator = index;
    };
    declare(block.merge_block);
    declare(block.continue_block);
    for (const u32 next : block.successors) {
      Block& target = blocks_[next];
      if (target.order <= block.order) continue;
      if (block.terminator->op == Op::Switch && target.forward_edges == 0) declare(next);
      ++target.forward_edges;
      if (target.is_declared) {
        find_fallthrough(index, next);
        continue;
      }
      u32 other = target.dominator == kNone ? index : target.dominator;
      for (u32 ours = index; ours != other;) {
        u32& later = blocks_[ours].order > blocks_[other].order ? ours : other;
        later = blocks_[later].dominator;
      }
      target.dominator = other;
    }
  }
}

// If the edge enters a case from inside another case of the same switch, records the fallthrough.
void FlowGraph::find_fallthrough(u32 from, u32 to) {
  const u32 header = blocks_[to].dominator;
  if (from == header || blocks_[header].terminator->op != Op::Switch ||
      blocks_[header].merge_block == to)
    return;
  while (from != kNone && blocks_[from].dominator != header) from = blocks_[from].dominator;
  if (from == kNone) return;
  blocks_[from].falls_into = to;
  blocks_[to].is_fallen_into = true;
}

}  // namespace shale::spirv
