// Checks functions and their control flow. Each construct must be a contiguous run of blocks that
// ends before its merge block, and only merge blocks and continue targets may have several
// predecessors.
#include <bitset>

#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using spv::Decoration;
using Is = State::Is;

constexpr Marks kOfResults = marks_of(Decoration::RelaxedPrecision, Decoration::NoContraction);

class Functions {
 public:
  Functions(State& state, Variables& variables, std::span<const Instruction> rest, u32 entry)
      : state_(state),
        variables_(variables),
        at_(rest.data()),
        end_(at_ + rest.size()),
        entry_(entry) {}

  void check() {
    need(at_ != end_ && end_[-1].op == Op::FunctionEnd);
    while (at_ != end_) check_function();
    const Instruction& entry = state_.binary.definition(entry_, end_[-1]);
    need(entry.op == Op::Function && state_.type(entry.type).is(Op::TypeVoid) &&
         (&entry)[1].op == Op::Label);
    refuse_cycles();
  }

 private:
  struct Construct {
    Op kind;  // Nop for the function itself
    u32 region;
    u32 header = 0, merge = 0, continue_target = 0;  // labels
    bool is_continuing = false, has_back_edge = false;
  };
  struct Call {
    u32 caller, callee;
  };

  const Instruction& take() { return *at_++; }

  void check_function() {
    const Instruction& function = take();
    need(function.op == Op::Function && function[0] <= raw(spv::FunctionControl::DontInline));
    need_operands(function, 2);
    const Instruction& signature = signature_of(function);
    state_.define(function, Is::Other, marks_of(Decoration::RelaxedPrecision));
    function_ = &function;
    const u32 first = state_.block = add_block(++regions_);
    state_.dominators = {first};
    for (const u32 type : signature.operands.subspan(1)) {
      const Instruction& parameter = take();
      need(parameter.op == Op::FunctionParameter && parameter.type == type &&
           parameter.operands.empty());
      state_.define(parameter, Is::Local, marks_of(Decoration::RelaxedPrecision));
    }
    open_ = {{Op::Nop, regions_}};
    label_ = at_->result;
    need(at_->op == Op::Label && at_->operands.empty() && state_.at(label_).block == 0);
    state_.define(take(), Is::Other);
    while (at_->op == Op::Variable) variables_.check(take(), true);
    check_block();
    while (at_->op != Op::FunctionEnd) {
      if (start_block()) check_block();
    }
    need(take().operands.empty() && open_.size() == 1 && awaited_ == 0);
    for (const State::Block& block : std::span(state_.blocks).subspan(first))
      need(block.phi_sources == 0 || block.phi_sources == block.edges);
  }

  const Instruction& signature_of(const Instruction& function) {
    const Type& type = state_.type(function[1]);
    need(type.is(Op::TypeFunction) && (*type.source)[0] == function.type);
    return *type.source;
  }

  u32 add_block(u32 region) {
    state_.blocks.emplace_back().region = region;
    return size32(state_.blocks) - 1;
  }

  // Records the first mention of a label. Until an edge to it is seen, the current block counts as
  // its dominator.
  void await(u32 label, u32 region) {
    State::Id& id = state_.at(label);
    need(id.is == Is::Unseen && id.block == 0 &&
         state_.binary.definition(label, *at_).op == Op::Label);
    id.block = add_block(region);
    state_.blocks.back().dominator = state_.block;
    ++awaited_;
  }

  // Returns false for an unreachable block, which it checks completely.
  bool start_block() {
    const Instruction& label = take();
    need(label.op == Op::Label && label.operands.empty());
    label_ = label.result;
    const u32 index = state_.block = state_.ids[label_].block;
    need(index != 0);
    state_.define(label, Is::Other);
    --awaited_;
    if (open_.back().merge == label_) {
      need(open_.back().kind != Op::LoopMerge || open_.back().has_back_edge);
      open_.pop_back();
    } else if (open_.back().continue_target == label_) {
      open_.back().is_continuing = true;
      open_.back().region = state_.blocks[index].region;
    }
    State::Block& block = state_.blocks[index];
    need(block.region == open_.back().region);
    block.depth = state_.blocks[block.dominator].depth + 1;
    follow_dominators(index);
    if (block.edges != 0) return true;
    const Instruction& last = take();
    need(open_.back().continue_target == label_
             ? last.op == Op::Branch && last[0] == open_.back().header
             : last.op == Op::Unreachable);
    check_terminator(last, nullptr);
    return false;
  }

  // Updates `state_.dominators` to the dominator tree's path from the entry to block `index`.
  void follow_dominators(u32 index) {
    SmallVector<u32, 32> below;
    for (; !state_.dominates_here(index); index = state_.blocks[index].dominator)
      below.push_back(index);
    state_.dominators.resize(state_.blocks[index].depth + 1);
    for (; !below.empty(); below.pop_back()) state_.dominators.push_back(below.back());
  }

  void check_block() {
    for (; at_->op == Op::Phi; ++at_) {
      u32& sources = state_.blocks[state_.block].phi_sources;
      need(!at_->operands.empty() &&
           (sources == 0 || at_->operands.size() == size_t{sources} * 2) &&
           at_->operands.size() % 2 == 0 && !state_.type(at_->type).has(holds::kNoValue));
      sources = size32(at_->operands) / 2;
      state_.define(*at_, Is::Local, kOfResults);
    }
    while (check_operation(*at_)) ++at_;
    const Instruction* merge =
        at_->op == Op::SelectionMerge || at_->op == Op::LoopMerge ? at_++ : nullptr;
    need(at_->op != Op::FunctionEnd);
    check_terminator(take(), merge);
  }

  // Checks one instruction. Returns false, without checking it, if it ends the block.
  bool check_operation(const Instruction& inst) {
    if ((inst.op >= Op::LoopMerge && inst.op <= Op::Unreachable) ||
        inst.op == Op::IgnoreIntersectionKHR || inst.op == Op::TerminateRayKHR)
      return false;
    if (!enabled_[raw(inst.op)]) state_.need_enabled(&grammar_of(inst.op));
    enabled_[raw(inst.op)] = true;
    if (inst.op == Op::FunctionCall) {
      check_call(inst);
    } else if (inst.op == Op::ExtInst) {
      need(inst.operands.size() > 2 && inst[0] == state_.glsl_set && state_.glsl_set != 0);
      need(check_arithmetic(state_, find_op(OpOrigin::Glsl, inst[1]).value_or(Op::Nop),
                            state_.type(inst.type), inst.operands.subspan(2)));
    } else if (inst.op == Op::EmitVertex || inst.op == Op::EndPrimitive) {
      need(inst.operands.empty() && state_.is_in(stages::kGeometry));
    } else if (!check_memory(state_, inst)) {
      const Type* result = inst.type != 0 ? &state_.type(inst.type) : nullptr;
      need((result != nullptr && (check_arithmetic(state_, inst.op, *result, inst.operands) ||
                                  check_composite(state_, inst.op, *result, inst.operands))) ||
           check_image(state_, inst) || check_ray(state_, inst) || check_group(state_, inst));
    }
    if (inst.result != 0) state_.define(inst, Is::Local, kOfResults);
    return true;
  }

  void check_call(const Instruction& inst) {
    const Instruction& callee = state_.binary.definition(inst[0], inst);
    need(callee.op == Op::Function && callee.type == inst.type && inst[0] != entry_);
    const Instruction& signature = signature_of(callee);
    need_operands(inst, signature.operands.size());
    for (size_t i = 1; i < inst.operands.size(); ++i) {
      const Type& given = state_.any_operand(inst[i]);
      need(given.id == signature[i] &&
           (!given.is(Op::TypePointer) ||
            is_one_of(state_.binary.find(inst[i])->op, {Op::Variable, Op::FunctionParameter})));
    }
    calls_.push_back({function_->result, inst[0]});
  }

  // Rejects recursion with a topological sort: repeatedly removing the functions that have no
  // callers must remove every call.
  void refuse_cycles() {
    const auto callers = [&](u32 function) -> u32& { return state_.ids[function].number; };
    std::ranges::sort(calls_, {}, &Call::caller);
    for (const Call& call : calls_) ++callers(call.callee);
    std::vector<Call> worklist;
    std::ranges::copy_if(calls_, std::back_inserter(worklist),
                         [&](const Call& call) { return callers(call.caller) == 0; });
    for (size_t i = 0; i < worklist.size(); ++i) {
      const u32 callee = worklist[i].callee;
      if (--callers(callee) != 0) continue;
      for (auto call = std::ranges::lower_bound(calls_, callee, {}, &Call::caller);
           call != calls_.end() && call->caller == callee; ++call)
        worklist.push_back(*call);
    }
    need(worklist.size() == calls_.size());
  }

  void open(const Instruction& merge, const Instruction& branch) {
    constexpr u32 kDeepest = 64;
    const bool is_loop = merge.op == Op::LoopMerge;
    need_operands(merge, is_loop ? 3 : 2);
    need(merge.operands.back() <= 2 && open_.size() < kDeepest &&
         (is_loop ? branch.op == Op::Branch || branch.op == Op::BranchConditional
                  : branch.op == Op::BranchConditional || branch.op == Op::Switch));
    await(merge[0], open_.back().region);
    if (is_loop) {
      need(state_.dominators.size() > 1 && open_.back().continue_target != label_);
      await(merge[1], ++regions_);
    }
    open_.push_back({is_loop ? Op::LoopMerge : branch.op, ++regions_, label_, merge[0],
                     is_loop ? merge[1] : 0});
  }

  // Whether a branch from here to `label` is a break, a continue, a back edge or the end of an arm.
  bool is_structured_exit(u32 label, const Instruction& branch) {
    Construct& inner = open_.back();
    if (inner.is_continuing) {
      const bool goes_back =
          std::ranges::count(branch.operands.last(branch.op == Op::Branch ? 1 : 2), inner.header) !=
          0;
      if (label == inner.header) need(!std::exchange(inner.has_back_edge, true));
      return label == inner.header || (label == inner.merge && goes_back);
    }
    if (label == inner.merge) return true;
    bool has_passed_switch = false;
    for (u32 level = open_.size(); level-- != 0;) {
      const Construct& outer = open_[level];
      if (outer.kind == Op::LoopMerge)
        return !outer.is_continuing && (label == outer.merge || label == outer.continue_target);
      if (outer.kind == Op::Switch && !std::exchange(has_passed_switch, true) &&
          label == outer.merge)
        return true;
    }
    return false;
  }

  // Records an edge from the current block, and checks the target's phis. Returns whether this is
  // the first mention of the target.
  bool add_edge(u32 label, bool is_exit) {
    need(label != 0);
    if (!is_exit) await(label, open_.back().region);
    State::Block& target = state_.blocks[state_.ids[label].block];
    if (target.edges++ == 0) target.dominator = state_.block;
    while (!state_.dominates_here(target.dominator))
      target.dominator = state_.blocks[target.dominator].dominator;
    for (const Instruction* phi = state_.binary.find(label) + 1; phi->op == Op::Phi; ++phi) {
      size_t at = 0;
      while ((*phi)[at + 1] != label_) at += 2;
      need(state_.value((*phi)[at]).id == phi->type);
    }
    return !is_exit;
  }

  void check_switch(const Instruction& inst) {
    constexpr size_t kMostWords = 256;
    need(state_.value(inst[0]).is_integer(1, 32) && inst.operands.size() % 2 == 0 &&
         inst.operands.size() <= kMostWords);
    for (size_t at = 1; at < inst.operands.size(); at += 2) {
      bool is_repeated = false;
      for (size_t before = 1; before < at; before += 2) {
        need(before == 1 || inst[before - 1] != inst[at - 1]);
        is_repeated = is_repeated || inst[before] == inst[at];
      }
      if (!is_repeated) add_edge(inst[at], inst[at] == open_.back().merge);
    }
  }

  void check_terminator(const Instruction& inst, const Instruction* merge) {
    need(at_ != end_);
    if (merge != nullptr) open(*merge, inst);
    switch (inst.op) {
      case Op::Branch:
        need_operands(inst, 1);
        add_edge(inst[0], is_structured_exit(inst[0], inst));
        return;
      case Op::BranchConditional: {
        need_operands(inst, 3);
        need(state_.value(inst[0]).is(Op::TypeBool) && inst[1] != inst[2]);
        const bool first_is_new = add_edge(inst[1], is_structured_exit(inst[1], inst));
        const bool second_is_new = add_edge(inst[2], is_structured_exit(inst[2], inst));
        return need(!first_is_new || !second_is_new ||
                    (merge != nullptr && merge->op == Op::SelectionMerge));
      }
      case Op::Switch: need(merge != nullptr); return check_switch(inst);
      case Op::Return:
        need(inst.operands.empty() && state_.type(function_->type).is(Op::TypeVoid));
        break;
      case Op::ReturnValue:
        need(inst.operands.size() == 1 && state_.value(inst[0]).id == function_->type);
        break;
      case Op::Kill: need(inst.operands.empty() && state_.is_in(stages::kFragment)); break;
      case Op::IgnoreIntersectionKHR:
      case Op::TerminateRayKHR: need(inst.operands.empty() && state_.is_in(stages::kAnyHit)); break;
      case Op::Unreachable: need_operands(inst, 0); break;
      default: doubt();
    }
    // Every path through a continue construct leads to the back edge.
    need(std::ranges::none_of(open_, &Construct::is_continuing));
  }

  State& state_;
  Variables& variables_;
  const Instruction *at_, *end_;
  u32 entry_;
  const Instruction* function_ = nullptr;
  u32 label_ = 0;
  u32 regions_ = 0;
  u32 awaited_ = 0;  // the number of blocks that are mentioned but not yet defined
  SmallVector<Construct> open_;
  std::vector<Call> calls_;
  std::bitset<kOpCount> enabled_;
};

}  // namespace

void check_functions(State& state, Variables& variables, std::span<const Instruction> rest,
                     u32 entry) {
  Functions(state, variables, rest, entry).check();
}

}  // namespace shale::precheck
