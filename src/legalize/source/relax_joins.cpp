// Starts by assuming that every join, variable and move is relaxed. Then it spreads full precision
// from each value that needs it to everything that the value flows into.
#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/alias.h"
#include "analysis/structure.h"
#include "ir/properties.h"
#include "legalize/source/for_source.h"

namespace shale::legalize::source {
namespace {

using namespace ir;

// Whether mediump holds the constant exactly on every GPU.
bool is_small(const Module& module, Value constant) {
  constexpr i64 kMostInteger = 1023;
  const Global& global = module[constant];
  if (global.kind != GlobalKind::Scalar)
    return global.kind == GlobalKind::Undef ||
           (global.kind == GlobalKind::Composite &&
            std::ranges::all_of(global.operands(),
                                [&](Value part) { return is_small(module, part); }));
  const Scalar scalar = module.types[global.type].scalar;
  if (scalar != Scalar::F32)
    return scalar == Scalar::Bool || std::abs(module.integer_of(constant)) <= kMostInteger;
  const double value = decode_float(global.bits, scalar);
  return std::abs(value) <= 1 << 14 && (value == 0 || std::abs(value) >= 0x1p-14) &&
         decode_float(encode_float(value, Scalar::F16), Scalar::F16) == value;
}

bool only_moves(Op op) {
  return op == Op::Param || op == Op::Select || op == Op::CompositeConstruct ||
         op == Op::CompositeExtract || op == Op::CompositeInsert || op == Op::VectorShuffle;
}

}  // namespace

void relax_joins(const Module& module, Function& function) {
  const analysis::Structure structure(function);
  const std::vector<bool> escapes = analysis::escaping_variables(function);
  std::vector<std::vector<u32>> users(function.size());  // where each value flows to
  std::vector<bool> is_wide(function.size());            // needs full precision
  std::vector<u32> work;
  const auto widen = [&](u32 at) {
    if (is_wide[at] || function.insts[at].has(flag::kRelaxed)) return;
    is_wide[at] = true;
    work.push_back(at);
  };
  const auto flows = [&](Value from, u32 to) {
    if (from.is_local()) users[from.index()].push_back(to);
    if (from.is_global() && !is_small(module, from)) widen(to);
  };
  const auto variable_under = [&](Value pointer) {
    const Value root = root_of(function, pointer);
    return root.is_local() && function[root].op == Op::Variable ? root : Value();
  };
  for (u32 at = 0; at < function.size(); ++at) {
    const Inst& inst = function.insts[at];
    if (is_marker(inst.op)) continue;
    const Type type =
        module.types[inst.op == Op::Variable
                         ? module.types.without_arrays(module.types[inst.type].element)
                         : inst.type];
    if (inst.op == Op::Store && variable_under(inst[0]))
      flows(inst[1], variable_under(inst[0]).index());
    if (type.scalar == Scalar::Bool) continue;
    if (!type.is_numbers() || bit_width(type.scalar) != 32) {
      widen(at);
    } else if (inst.op == Op::Param) {
      const u32 join = structure.join_of(at);
      for (u32 edge = structure.last_edge(join); edge != analysis::Structure::kNone;
           edge = structure.previous_edge(edge))
        flows(edge_values(function.insts[edge])[at - join - 1], at);
    } else if (only_moves(inst.op)) {
      for (const Value operand : inst.operands()) flows(operand, at);
    } else if (inst.op == Op::Load && variable_under(inst[0])) {
      flows(variable_under(inst[0]), at);
    } else if (inst.op != Op::Variable || escapes[at]) {
      widen(at);
    }
  }
  while (!work.empty()) {
    const u32 at = work.back();
    work.pop_back();
    for (const u32 user : users[at]) widen(user);
  }
  for (u32 at = 0; at < function.size(); ++at) {
    Inst& inst = function.insts[at];
    if (!is_marker(inst.op) && !is_wide[at] && module.types[inst.type].scalar != Scalar::Bool &&
        (inst.op != Op::Variable ||
         !module.types[module.types[inst.type].element].has(holds::scalar(Scalar::Bool))))
      inst.flags |= flag::kRelaxed;
  }
}

}  // namespace shale::legalize::source
