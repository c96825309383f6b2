// Predicts which loops gain by unrolling. A value is "known" if unrolling would turn it into a
// constant. A wrong prediction costs only size.
#include "opt/unroll_choice.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/limits.h"
#include "ir/properties.h"
#include "opt/trip_count.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;

class Chooser {
 public:
  Chooser(const Context& context, const Function& function, const Structure& structure)
      : context_(context),
        module_(context.module),
        function_(function),
        structure_(structure),
        facts_(function.size()),
        reasons_(function.size()) {}

  std::vector<UnrollReason> run(std::span<const u32> too_large) {
    for (const u32 loop : too_large) facts_[loop].is_ruled_out = true;
    constexpr int kMostRounds = 4;
    for (int round = 0; round < kMostRounds && find_known_values(); ++round) {
    }
    choose_for_arrays();
    u32 known_from = 0;
    for (u32 at = 0; at < function_.size(); ++at) {
      const Inst& inst = function_.insts[at];
      if (!facts_[at].is_known && !has_role(inst.op, role::kMarker | role::kJumps | role::kNop))
        known_from = at + 1;
      if (inst.op != Op::End || function_.insts[inst.link()].op != Op::Loop) continue;
      const u32 loop = inst.link();
      UnrollReason& reason = reasons_[loop];
      if (function_.insts[loop].has(flag::kPinned)) {
        reason = UnrollReason::None;
      } else if (has_hint(function_.insts[loop], spv::LoopControl::Unroll) &&
                 context_.follows_unroll_hints()) {
        reason = UnrollReason::Asked;
      } else if (has_hint(function_.insts[loop], spv::LoopControl::DontUnroll)) {
        reason = UnrollReason::None;
      } else {
        reason = std::max(reason, known_from <= loop ? UnrollReason::Folds : UnrollReason::Short);
      }
    }
    for (const u32 loop : too_large) reasons_[loop] = UnrollReason::Short;
    return std::move(reasons_);
  }

 private:
  struct Facts {
    bool is_known = false;
    bool is_ruled_out = false;  // of a loop, a Param or a variable: unrolling will not remove it
    bool is_visited = false;
  };

  bool is_known(Value value) const {
    return value.is_local() ? facts_[value.index()].is_known
                            : value.is_literal() || module_.is_constant(value) ||
                                  module_.is(value, GlobalKind::Undef);
  }
  bool are_known(Values values) const {
    return std::ranges::all_of(values, [&](Value value) { return is_known(value); });
  }

  // Calls `visit` with each known condition that can end the loop by itself. For example, that is
  // `i < 8` in `i < 8 && more`.
  template <class Visit>
  void for_each_known_test(u32 loop, Visit visit) const {
    constexpr u32 kMostParts = 16;
    ValueVector parts;
    for (const ExitTest& test : exit_tests(function_, structure_, loop))
      parts.push_back(test.condition);
    for (u32 i = 0; i < parts.size(); ++i) {
      const Value part = parts[i];
      if (is_known(part)) {
        visit(part);
      } else if (part.is_local() && parts.size() < kMostParts) {
        const Inst& inst = function_[part];
        if (inst.op == Op::LogicalAnd || inst.op == Op::LogicalOr) parts.append(inst.operands());
        // A short-circuit `&&` or `||` is an If with a Param.
        const Inst& around =
            function_.insts[inst.op == Op::Param ? structure_.parent(part.index()) : loop];
        if (around.op == Op::If) parts.push_back(around[0]);
      }
    }
  }

  bool is_param_known(u32 at) const {
    const u32 join = structure_.join_of(at), opener = structure_.parent(at);
    const Inst& construct = function_.insts[opener];
    if (facts_[at].is_ruled_out || facts_[opener].is_ruled_out) return false;
    if (join == opener) return is_known(edge_values(construct)[at - join - 1]);
    // Unrolling copies an exit into each iteration, so even a loop with one exit merges several
    // edges.
    const bool is_choice =
        structure_.previous_edge(structure_.last_edge(join)) != Structure::kNone ||
        (construct.op == Op::Loop && function_.insts[join].op == Op::End);
    for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
         edge = structure_.previous_edge(edge)) {
      const Inst& around = function_.insts[structure_.parent(edge)];
      const bool is_guarded = around.op == Op::If || around.op == Op::Switch;
      if (!is_known(edge_values(function_.insts[edge])[at - join - 1]) ||
          (is_choice && is_guarded && !is_known(around[0])))
        return false;
    }
    return true;
  }

  // Assumes that loop Params are known until that is contradicted. Returns whether an assumption
  // was dropped.
  bool find_known_values() {
    bool changed = false;
    const auto rule_out = [&](u32 at) {
      changed = !std::exchange(facts_[at].is_ruled_out, true) || changed;
    };
    for (u32 at = 0; at < function_.size(); ++at) {
      const Inst& inst = function_.insts[at];
      if (has_role(inst.op, role::kPureArithmetic)) {
        facts_[at].is_known = are_known(inst.operands());
      } else if (inst.op == Op::Param) {
        facts_[at].is_known = is_param_known(at);
      } else if (inst.op == Op::Repeat) {
        const u32 loop = inst[0].index();
        bool can_count = false;
        for_each_known_test(loop, [&](Value) { can_count = true; });
        if (!can_count || has_hint(function_.insts[loop], spv::LoopControl::DontUnroll))
          rule_out(loop);
        for (u32 i = 1; i < inst.count; ++i) {
          if (facts_[loop + i].is_known && !is_known(inst[i])) rule_out(loop + i);
        }
      } else if (inst.op == Op::AccessChain) {
        facts_[at].is_known =
            constant_table(module_, function_, inst[0]) && are_known(inst.operands().subspan(1));
      } else {
        facts_[at].is_known = (inst.op == Op::Load || traits(inst.op).effect == Effect::Pure) &&
                              are_known(inst.operands());
      }
    }
    return changed;
  }

  // Gives the indices of an access chain that must be constants for its local variable to be
  // promoted. An index into a vector may vary, so it is left out.
  Values deciding_indices(const Inst& inst) const {
    const Values path = inst.operands().subspan(1);
    TypeId type = module_.types[function_[inst[0]].type].element;
    if (module_.types[type].has(holds::kSpecializedLength | holds::kOpaque) ||
        module_.types[type].leaves > limits::kSplitLeaves)
      return {};
    size_t count = 0;
    for (; count < path.size() && !module_.types[type].is(TypeKind::Vector); ++count) {
      const bool is_member = module_.types[type].is(TypeKind::Struct);
      type = module_.types.part(type, is_member ? static_cast<u32>(module_[path[count]].bits) : 0);
    }
    return path.first(count);
  }

  void choose_for_arrays() {
    SmallVector<const Inst*, 32> chains;
    for (const Inst& inst : function_.insts) {
      if (inst.op == Op::AccessChain && inst[0].is_local() && function_[inst[0]].op == Op::Variable)
        chains.push_back(&inst);
    }
    for (const Inst* chain : chains) {
      if (!are_known(deciding_indices(*chain))) facts_[(*chain)[0].index()].is_ruled_out = true;
    }
    SmallVector<Value, 64> pending;
    for (const Inst* chain : chains) {
      if (!facts_[(*chain)[0].index()].is_ruled_out) pending.append(deciding_indices(*chain));
    }
    while (!pending.empty()) {
      const Value value = pending.back();
      pending.pop_back();
      if (!value.is_local() || std::exchange(facts_[value.index()].is_visited, true)) continue;
      const u32 at = value.index();
      if (function_[value].op != Op::Param) {
        pending.append(function_[value].operands());
        continue;
      }
      const u32 join = structure_.join_of(at), opener = structure_.parent(at);
      for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
           edge = structure_.previous_edge(edge))
        pending.push_back(edge_values(function_.insts[edge])[at - join - 1]);
      if (function_.insts[opener].op == Op::If) pending.push_back(function_.insts[opener][0]);
      if (function_.insts[opener].op == Op::Loop &&
          std::exchange(reasons_[opener], UnrollReason::Indexes) == UnrollReason::None)
        for_each_known_test(opener, [&](Value test) { pending.push_back(test); });
    }
  }

  const Context& context_;
  const Module& module_;
  const Function& function_;
  const Structure& structure_;
  std::vector<Facts> facts_;
  std::vector<UnrollReason> reasons_;
};

}  // namespace

std::vector<UnrollReason> choose_unrolled(const Context& context, const Function& function,
                                          const Structure& structure,
                                          std::span<const u32> too_large, bool takes_small_loops) {
  std::vector<UnrollReason> reasons = Chooser(context, function, structure).run(too_large);
  if (!takes_small_loops) return reasons;
  u32 last = 0;  // a loop is innermost if no other has opened by its End
  for (u32 at = 0; at < function.size(); ++at) {
    const Inst& inst = function.insts[at];
    if (inst.op == Op::Loop) last = at;
    if (inst.op == Op::End && inst.link() == last && function.insts[last].op == Op::Loop &&
        reasons[last] <= UnrollReason::Short &&
        !has_hint(function.insts[last], spv::LoopControl::DontUnroll))
      reasons[last] = UnrollReason::Small;
  }
  return reasons;
}

}  // namespace shale::opt
