#include "opt/trip_count.h"

#include <span>

#include "base/limits.h"
#include "ir/fold.h"
#include "ir/properties.h"

namespace shale::opt {

using namespace ir;
using analysis::Structure;

SmallVector<ExitTest> exit_tests(const Function& function, const Structure& structure, u32 loop) {
  const u32 continuing = function.insts[loop].link();
  const u32 first_continue = [&] {
    u32 first = continuing;
    for (u32 edge = structure.last_edge(continuing); edge != Structure::kNone;
         edge = structure.previous_edge(edge))
      first = edge;
    return first;
  }();
  const auto leaves_loop = [&](const Inst& last) {
    return !is_jump(last.op) || last[0].index() < loop ||
           (last.op == Op::Exit && last[0].index() == loop);
  };
  SmallVector<ExitTest> tests;
  for (u32 at = loop + 1; at < first_continue; ++at) {
    const Inst& inst = function.insts[at];
    if (!opens_construct(inst.op)) continue;
    const u32 end = function.end_of(at);
    if (inst.op == Op::If && end < first_continue) {
      if (leaves_loop(function.insts[inst.link() - 1])) tests.push_back({inst[0], true});
      if (leaves_loop(function.insts[end - 1])) tests.push_back({inst[0], false});
    }
    at = end;
  }
  return tests;
}

// A Param is known if every edge that may be taken passes the same constant.
Value TripCounter::evaluate_param(u32 at, u32 depth) {
  const u32 join = structure_.join_of(at);
  if (source_.insts[join].op == Op::Loop) return {};
  const Inst& opener = source_.insts[structure_.parent(at)];
  const Value truth = opener.op == Op::If ? evaluate(opener[0], depth) : Value();
  may_decide_ = may_decide_ || (truth && source_.insts[at].type == kBool);
  Value agreed;
  for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
       edge = structure_.previous_edge(edge)) {
    if (truth && (module_[truth].bits != 0) != (edge < opener.link())) continue;
    const Value value = evaluate(edge_values(source_.insts[edge])[at - join - 1], depth);
    if (!value || (agreed && value != agreed)) return {};
    agreed = value;
  }
  return agreed;
}

// Evaluates `&&`, `||` or a Select, whose result can be known though one operand is not.
Value TripCounter::evaluate_logic(const Inst& inst, u32 depth) {
  const Value first = evaluate(inst[0], depth);
  if (inst.op == Op::Select)
    return first ? evaluate(inst[module_[first].bits != 0 ? 1 : 2], depth) : Value();
  const Value second = evaluate(inst[1], depth),
              decisive = module_.boolean(inst.op == Op::LogicalOr);
  may_decide_ = may_decide_ || first || second;
  return first == decisive || second == decisive ? decisive : first == second ? first : Value();
}

Value TripCounter::evaluate_table(Value pointer, u32 depth) {
  Value value = constant_table(module_, source_, pointer);
  for (const Value index : path_of(source_, pointer)) {
    const Value known = value ? evaluate(index, depth) : Value();
    value = known ? constant_part(module_, value, module_[known].bits) : Value();
  }
  return module_.is_constant(value) ? value : Value();
}

Value TripCounter::evaluate(Value value, u32 depth) {
  constexpr u32 kDeepest = 64;
  if (!value.is_local() || value.index() < loop_) {
    if (copier_ != nullptr) value = (*copier_)[value];
    return value.is_literal() || module_.is_constant(value) ? value : Value();
  }
  const u32 at = value.index();
  if (known_[at].iteration == iteration_) return known_[at].constant;
  ++steps_;
  const Inst& inst = source_.insts[at];
  Value constant;
  if (depth >= kDeepest) return {};
  if (inst.op == Op::Param) {
    constant = evaluate_param(at, depth + 1);
  } else if (inst.op == Op::Load) {
    constant = evaluate_table(inst[0], depth + 1);
  } else if ((inst.op == Op::LogicalAnd || inst.op == Op::LogicalOr || inst.op == Op::Select) &&
             module_.type_of(source_, inst[0]) == kBool) {
    constant = evaluate_logic(inst, depth + 1);
  } else if (traits(inst.op).effect == Effect::Pure) {
    ValueVector operands;
    for (const Value operand : inst.operands()) {
      operands.push_back(evaluate(operand, depth + 1));
      if (!operands.back()) break;
    }
    if (!operands.empty() && operands.back())
      constant = fold_constants(module_, inst.op, inst.type, operands);
  }
  known_[at] = {constant, iteration_};
  return constant;
}

std::optional<u32> TripCounter::count(u32 loop, u32 most) {
  constexpr u32 kMostSteps = limits::kUnrollBudget * 4;
  loop_ = loop;
  if (structure_.last_edge(source_.insts[loop].link()) == Structure::kNone) return 1;
  const SmallVector<ExitTest> tests = exit_tests(source_, structure_, loop);
  ValueVector params;
  for (const Value first : edge_values(source_.insts[loop])) params.push_back(evaluate(first, 0));
  const std::span<Value> repeated = edge_values(source_.insts[source_.end_of(loop) - 1]);
  for (u32 trips = 1; trips <= most && steps_ < kMostSteps; ++trips) {
    ++iteration_;
    steps_ += params.size() + 1;
    for (u32 i = 0; i < params.size(); ++i) known_[loop + 1 + i] = {params[i], iteration_};
    may_decide_ = false;
    for (const ExitTest& test : tests) {
      const Value truth = evaluate(test.condition, 0);
      if (truth && (module_[truth].bits != 0) == test.leaves_when) return trips;
      may_decide_ = may_decide_ || truth;
    }
    if (!may_decide_) break;
    for (u32 i = 0; i < params.size(); ++i) params[i] = evaluate(repeated[i], 0);
  }
  return std::nullopt;
}

}  // namespace shale::opt
