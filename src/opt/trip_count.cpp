#include "opt/trip_count.h"

#include "base/limits.h"
#include "ir/fold.h"

namespace shale::opt {

using namespace ir;
using analysis::Structure;

std::vector<TripCounter::Test> TripCounter::find_tests() const {
  const u32 continuing = source_.insts[loop_].link();
  const u32 first_continue = [&] {
    u32 first = continuing;
    for (u32 edge = structure_.last_edge(continuing); edge != Structure::kNone;
         edge = structure_.previous_edge(edge))
      first = edge;
    return first;
  }();
  const auto leaves_loop = [&](const Inst& last) {
    return !is_jump(last.op) || last[0].index() < loop_ ||
           (last.op == Op::Exit && last[0].index() == loop_);
  };
  std::vector<Test> tests;
  for (u32 at = loop_ + 1; at < first_continue; ++at) {
    const Inst& inst = source_.insts[at];
    if (!opens_construct(inst.op)) continue;
    const u32 end = source_.end_of(at);
    if (inst.op == Op::If && end < first_continue) {
      if (leaves_loop(source_.insts[inst.link() - 1])) tests.push_back({inst[0], true});
      if (leaves_loop(source_.insts[end - 1])) tests.push_back({inst[0], false});
    }
    at = end;
  }
  return tests;
}

// A join is known when every edge brings the same constant.
Value TripCounter::evaluate_param(u32 at, u32 depth) {
  const u32 join = structure_.join_of(at);
  if (source_.insts[join].op == Op::Loop) return {};
  Value agreed;
  for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
       edge = structure_.previous_edge(edge)) {
    const Value value = evaluate(edge_values(source_.insts[edge])[at - join - 1], depth);
    if (!value || (agreed && value != agreed)) return {};
    agreed = value;
  }
  return agreed;
}

Value TripCounter::evaluate(Value value, u32 depth) {
  constexpr u32 kDeepest = 64;
  if (!value.is_local() || value.index() < loop_) {
    value = copier_[value];
    return value.is_literal() || module_.is_constant(value) ? value : Value();
  }
  const u32 at = value.index();
  if (known_[at].iteration == iteration_) return known_[at].constant;
  ++steps_;
  const Inst& inst = source_.insts[at];
  Value constant;
  if (depth < kDeepest && inst.op == Op::Param) {
    constant = evaluate_param(at, depth + 1);
  } else if (depth < kDeepest && traits(inst.op).effect == Effect::Pure) {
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
  const std::vector<Test> tests = find_tests();
  ValueVector params;
  for (const Value first : edge_values(source_.insts[loop])) params.push_back(evaluate(first, 0));
  const std::span<Value> repeated = edge_values(source_.insts[source_.end_of(loop) - 1]);
  for (u32 trips = 1; trips <= most && steps_ < kMostSteps; ++trips) {
    ++iteration_;
    steps_ += params.size() + 1;
    for (u32 i = 0; i < params.size(); ++i) known_[loop + 1 + i] = {params[i], iteration_};
    bool any_known = false;
    for (const Test& test : tests) {
      const Value truth = evaluate(test.condition, 0);
      if (truth && (module_[truth].bits != 0) == test.leaves_when) return trips;
      any_known = any_known || truth;
    }
    if (!any_known) break;
    for (u32 i = 0; i < params.size(); ++i) params[i] = evaluate(repeated[i], 0);
  }
  return std::nullopt;
}

}  // namespace shale::opt
