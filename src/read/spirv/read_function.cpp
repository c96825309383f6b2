// Turns SPIR-V blocks into the IR's structured constructs.
//
// A block with one predecessor is read in place, where the branch to it stands. A block with
// several predecessors is read after the End of a construct that its immediate dominator opens, and
// each branch to it becomes an Exit. If the module declares no such construct, a Block is added:
//
//   A: branch on c to B or J      %1 = Block
//   B: branch to J                  A
//   J: ...                          If c
//                                     Exit to the end of the If
//                                   Else
//                                     Exit %1
//                                   End
//                                   B
//                                   Exit %1
//                                 End
//                                 J
//
// Reading can show that an earlier choice was wrong (see Findings in instruction_reader.h). The
// function is then read again.
#include <algorithm>
#include <array>
#include <vector>

#include "base/limits.h"
#include "base/text.h"
#include "os/deep_stack.h"
#include "read/spirv/flow_graph.h"
#include "read/spirv/instruction_reader.h"

namespace shale::spirv {
namespace {

using namespace ir;

constexpr u32 kNone = FlowGraph::kNone;

class Structurizer {
 public:
  Structurizer(ReadState& state, const FlowGraph& graph, Findings& findings, Function& function)
      : module_(state.module),
        graph_(graph),
        findings_(findings),
        builder_(
            module_, function, Builder::Mode::AsWritten,
            graph[graph.size() - 1].terminator->position - graph[0].label->position + graph.size()),
        instructions_(state, builder_, findings),
        targets_(graph.size()),
        was_read_(graph.size()) {}

  void read(std::span<const Instruction> parameters) {
    for (const Instruction& parameter : parameters) instructions_.read(parameter);
    for (u32 block = 0; block < graph_.size(); ++block) {
      for (const Instruction& inst : graph_[block].body) instructions_.prepare(inst);
    }
    read_from(0);
  }

 private:
  // How to jump to a block that will be read after a construct that is still open.
  struct Target {
    Op jump = Op::Nop;
    Label label{};
    u32 only_from_depth = 0;  // if not 0, the jump is legal only at this nesting depth
    u32 owner = kNone;        // the header or case that needs a Block for a deeper jump
  };

  Label opened(Label label, const Instruction& cause) {
    if (builder_.depth() > limits::kControlFlowDepth)
      cause.over_limit("control flow is nested deeper than the 1023 levels that SPIR-V allows");
    allow_depth(builder_.depth());
    instructions_.open_region();
    return label;
  }
  void next_region() {
    instructions_.close_region();
    instructions_.open_region();
  }
  Label begin_block_before(u32 block) {
    const Label label = opened(builder_.begin_block(), *graph_[block].label);
    targets_[block] = {Op::Exit, label};
    return label;
  }
  void end() {
    instructions_.close_region();
    builder_.end();
  }
  // Ends the construct that `block` follows. Returns `block`, or kNone if nothing reaches it.
  u32 end_before(u32 block) {
    end();
    targets_[block] = {};
    return builder_.reachable() ? block : kNone;
  }
  bool needs_block(u32 block) const {
    return !findings_.needs_block.empty() && findings_.needs_block.find(block) != nullptr;
  }

  void give_phi_values(u32 from, u32 to) {
    for (const Instruction& inst : graph_[to].body) {
      if (inst.op == Op::Phi) instructions_.give_phi_value(inst, graph_[from].label->result);
      if (inst.op == Op::Load || inst.op == Op::AccessChain || inst.op == Op::Store) break;
    }
  }

  // Takes the edge. Returns `to` if that block is to be read in place; otherwise it emits a jump
  // and returns kNone.
  u32 branch(u32 from, u32 to) {
    give_phi_values(from, to);
    instructions_.set_loc(*graph_[from].terminator);
    const Target target = targets_[to];
    if (target.only_from_depth != 0 && target.only_from_depth != builder_.depth())
      findings_.needs_block[target.owner] = findings_.changed = true;
    switch (target.jump) {
      case Op::Nop: return to;
      case Op::Exit: builder_.exit(target.label); break;
      case Op::Continue: builder_.continue_loop(target.label); break;
      case Op::Fallthrough: builder_.fall_through(); break;
      default: builder_.repeat();
    }
    return kNone;
  }

  void read_from(u32 index) {
    while (index != kNone)
      index = graph_[index].continue_block != kNone ? read_loop(index) : read_block(index);
  }

  // This and the other read_ methods return the next block of the current region, or kNone.
  u32 read_block(u32 index) {
    const FlowGraph::Block& block = graph_[index];
    if (was_read_[index]) block.label->fail("the control flow to this block is not structured");
    was_read_[index] = true;
    for (const Instruction& inst : block.body) instructions_.read(inst);
    instructions_.set_loc(*block.terminator);

    const u32 merge = block.continue_block == kNone ? block.merge_block : kNone;
    const bool is_plain = block.terminator->op == Op::Switch ? block.terminator->operands.size() > 2
                                                             : block.successors.size() == 2;
    const bool ends_at_merge =
        merge != kNone && block.joins.empty() && is_plain && !needs_block(index);
    SmallVector<u32> followers(block.joins);
    if (merge != kNone && !ends_at_merge) followers.push_back(merge);
    for (u32 i = followers.size(); i-- != 0;) begin_block_before(followers[i]);
    u32 next = read_terminator(index, ends_at_merge ? merge : kNone);
    for (const u32 follower : followers) {
      read_from(next);
      next = end_before(follower);
    }
    return next;
  }

  // `merge` is the block that directly follows the If or the Switch, or kNone.
  u32 read_terminator(u32 index, u32 merge) {
    const FlowGraph::Block& block = graph_[index];
    const Instruction& last = *block.terminator;
    if (last.op == Op::Switch && last.operands.size() > 2) return read_switch(index, merge);
    if (block.successors.size() == 2) return read_if(index, merge);
    if (block.successors.size() == 1) return branch(index, block.successors[0]);
    if (!is_terminator(last.op))
      last.unsupported(
          formatted("a block that ends in Op{} is not supported", grammar_of(last.op).name()));
    builder_.terminate(last.op, instructions_.operands_of(last));
    return kNone;
  }

  u32 selection_control(const FlowGraph::Block& block) const {
    return block.merge != nullptr && block.merge->op == Op::SelectionMerge
               ? (*block.merge)[1] & Value::kIndexMask
               : 0;
  }

  u32 read_if(u32 index, u32 merge) {
    const FlowGraph::Block& block = graph_[index];
    const Value condition = instructions_.value((*block.terminator)[0], *block.terminator);
    const Label label =
        opened(builder_.begin_if(condition, selection_control(block)), *block.terminator);
    if (merge != kNone) targets_[merge] = {Op::Exit, label, builder_.depth(), index};
    // If one side only jumps away, the other side is read after the If and not inside it. A long
    // sequence of `if (c) break;` then does not nest.
    const auto jumps = [&](u32 side) { return targets_[block.successors[side]].jump != Op::Nop; };
    const u32 after = merge != kNone ? kNone : jumps(0) && !jumps(1) ? 1 : jumps(1) ? 0 : kNone;
    const u32 held =
        after == 0 && jumps(0) && targets_[block.successors[1]].only_from_depth != 0 ? 1 : after;
    for (u32 side = 0; side < 2; ++side) {
      if (side == 1) {
        builder_.begin_else();
        next_region();
      }
      side == held ? builder_.exit(label) : read_from(branch(index, block.successors[side]));
    }
    if (merge != kNone) return end_before(merge);
    end();
    return held == kNone ? kNone : branch(index, block.successors[held]);
  }

  // The IR switches only on 32-bit values. A selector of another width is replaced by the position
  // of the label that it matches, counted from 1, and the labels are renumbered to fit.
  Value narrow_selector(const Instruction& inst, std::vector<FlowGraph::SwitchTarget>& labels) {
    const Value selector = instructions_.value(inst[0], inst);
    const Scalar scalar = module_.types[builder_.type_of(selector)].scalar;
    if (bit_width(scalar) == 32) return selector;
    Value number = module_.uint32(0);
    u32 count = 0;
    for (FlowGraph::SwitchTarget& label : labels) {
      const Value matches =
          builder_.emit(Op::IEqual, kBool, {selector, module_.scalar(scalar, label.value)});
      label.value = ++count;
      number = builder_.emit(Op::Select, kUint, {matches, module_.uint32(count), number});
    }
    return number;
  }

  u32 read_switch(u32 index, u32 merge) {
    const FlowGraph::Block& block = graph_[index];
    std::vector<FlowGraph::SwitchTarget> labels = graph_.targets_of(*block.terminator);
    const Value selector = narrow_selector(*block.terminator, labels);
    std::ranges::stable_sort(labels, {}, &FlowGraph::SwitchTarget::block);
    SmallVector<u32> cases(block.successors);
    std::ranges::sort(cases);
    for (const u32 entry : cases) {
      if (graph_[entry].is_fallen_into && graph_[entry].dominator == index)
        give_phi_values(index, entry);
    }
    instructions_.set_loc(*block.terminator);
    const Label label =
        opened(builder_.begin_switch(selector, selection_control(block)), *block.terminator);
    if (merge != kNone) targets_[merge] = {Op::Exit, label};
    for (const u32 first : cases) {
      const bool is_own = graph_[first].dominator == index && first != block.merge_block;
      if (is_own && graph_[first].is_fallen_into) continue;
      for (u32 entry = first; entry != kNone; entry = is_own ? graph_[entry].falls_into : kNone) {
        ValueVector values;
        for (auto each =
                 std::ranges::lower_bound(labels, entry, {}, &FlowGraph::SwitchTarget::block);
             each != labels.end() && each->block == entry; ++each)
          values.push_back(module_.literal(static_cast<u32>(each->value)));
        builder_.begin_case(values, entry == block.successors[0]);
        next_region();
        read_case(entry == first ? branch(index, entry) : entry);
      }
    }
    if (merge != kNone) return end_before(merge);
    end();
    return kNone;
  }

  void read_case(u32 entry) {
    const u32 next = entry == kNone ? kNone : graph_[entry].falls_into;
    if (next == kNone) return read_from(entry);
    // The same block may also be a header, so a case has a separate key in Findings::needs_block.
    const u32 owner = entry + graph_.size();
    if (needs_block(owner)) {
      begin_block_before(next);
      read_from(entry);
      if (end_before(next) != kNone) builder_.fall_through();
    } else {
      targets_[next] = {Op::Fallthrough, {}, builder_.depth(), owner};
      read_from(entry);
      targets_[next] = {};
    }
  }

  // The IR's Continuing region can be left only by Repeat. So a continue construct becomes
  // Continuing only if it is a single block without calls. Any other is read as the end of the loop
  // body.
  u32 read_loop(u32 index) {
    const FlowGraph::Block& header = graph_[index];
    const u32 tail = header.continue_block;
    const bool is_plain =
        tail != index && graph_[tail].merge == nullptr &&
        std::ranges::equal(graph_[tail].successors, std::array{index}) &&
        std::ranges::count(graph_[tail].body, Op::FunctionCall, &Instruction::op) == 0;
    ValueVector controls;
    for (size_t i = 2; i < std::max<size_t>(header.merge->operands.size(), 3); ++i)
      controls.push_back(module_.literal((*header.merge)[i]));
    instructions_.set_loc(*header.merge);
    builder_.begin_loop(controls);
    const Label loop = opened(builder_.innermost(), *header.merge);
    targets_[header.merge_block] = {Op::Exit, loop};
    targets_[is_plain ? tail : index] = {Op::Continue, loop};
    const bool has_tail = !is_plain && tail != index;
    if (has_tail) begin_block_before(tail);
    read_from(read_block(index));
    if (has_tail) read_from(end_before(tail));

    builder_.begin_continuing();
    next_region();
    targets_[tail] = {};
    targets_[index] = {Op::Repeat, loop};
    if (builder_.reachable()) is_plain ? read_from(tail) : builder_.repeat();
    targets_[index] = {};
    return end_before(header.merge_block);
  }

  Module& module_;
  const FlowGraph& graph_;
  Findings& findings_;
  Builder builder_;
  InstructionReader instructions_;
  std::vector<Target> targets_;  // by block
  std::vector<bool> was_read_;
};

// Whether a function with a parameter of this type may stay a call. For pointers in the other
// storage classes, SPIR-V restricts the arguments in ways that the optimizer does not preserve, so
// such a function is always inlined.
bool can_be_passed(const Types& types, TypeId id) {
  const Type type = types[id];
  if (!type.is(TypeKind::Pointer)) return true;
  const spv::StorageClass storage = type.storage();
  return storage == spv::StorageClass::Function || storage == spv::StorageClass::UniformConstant ||
         storage == spv::StorageClass::PhysicalStorageBuffer;
}

}  // namespace

void read_function(ReadState& state, const Instruction& first, Function& function) {
  const std::span<const Instruction> rest =
      std::span(state.binary.instructions()).subspan(first.position + 1);
  const auto count = static_cast<size_t>(std::ranges::find_if(rest,
                                                              [](const Instruction& inst) {
                                                                return inst.op == Op::Label ||
                                                                       inst.op == Op::FunctionEnd;
                                                              }) -
                                         rest.begin());
  const FlowGraph graph(state.binary, rest.subspan(count));
  function.name = state.name(first.result);
  function.result = state.type(first.type, first);
  function.control = first[0];
  function.must_inline = std::ranges::any_of(rest.first(count), [&](const Instruction& inst) {
    return inst.op == Op::FunctionParameter &&
           !can_be_passed(state.types, state.type(inst.type, inst));
  });
  Findings findings;
  do {
    findings.changed = false;
    function = function.blank();
    Structurizer(state, graph, findings, function).read(rest.first(count));
  } while (findings.changed);
}

}  // namespace shale::spirv
