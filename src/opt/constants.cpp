// Optimistic constant propagation for loops. It assumes that every loop Param keeps its first
// value, walks the function under that assumption, and drops the assumptions that the walk
// contradicts. It repeats until none is dropped. In
//
//   bool found = false;
//   for (...) { if (found) found = test(); }
//
// `found` is false throughout, which no peephole rule can see.
#include <utility>
#include <vector>

#include "analysis/structure.h"
#include "ir/fold.h"
#include "ir/rearrange.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;

class Propagator {
 public:
  Propagator(Module& module, const Function& function)
      : module_(module),
        function_(function),
        structure_(function),
        first_values_(function.size()),
        same_(function.size()),
        taken_in_(function.size()) {
    for (u32 at = 0; at < function.size(); ++at) {
      if (function.insts[at].op != Op::Loop) continue;
      u32 param = at;
      for (const Value first : edge_values(function.insts[at])) first_values_[++param] = first;
      assumed_ += param - at;
    }
  }

  // Gives each instruction's replacement, if it has one. The list is empty if nothing can be
  // replaced.
  std::vector<Value> run() {
    constexpr u32 kMostRounds = 8;
    for (round_ = 1; round_ <= kMostRounds && assumed_ != 0; ++round_) {
      const u32 before = assumed_;
      for (u32 at = 0; at < function_.size() && assumed_ != 0;) at = visit(at);
      if (assumed_ == before) return std::move(first_values_);
    }
    return {};
  }

 private:
  Value known(Value value) const {
    return value.is_local() && same_[value.index()] ? same_[value.index()] : value;
  }

  bool is_reached(u32 join) const {
    for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
         edge = structure_.previous_edge(edge)) {
      if (taken_in_[edge] == round_) return true;
    }
    return false;
  }

  // Of the construct at `opener`, finds the region that holds `at`, and gives the marker that ends
  // it.
  u32 region_end(u32 at, u32 opener) const {
    if (opener == Structure::kNone) return function_.size();
    while (opener <= at) opener = function_.insts[opener].link();
    return opener;
  }

  u32 visit(u32 at) {
    const Inst& inst = function_.insts[at];
    if (has_role(inst.op, role::kPureArithmetic)) {
      same_[at] = fold(inst);
      return at + 1;
    }
    switch (inst.op) {
      case Op::If: return known(inst[0]) == module_.boolean(false) ? inst.link() : at + 1;
      case Op::Else:
        return known(function_.insts[structure_.parent(at)][0]) == module_.boolean(true)
                   ? inst.link()
                   : at + 1;
      case Op::Continuing: return is_reached(at) ? at + 1 : inst.link();
      case Op::End: return is_reached(at) ? at + 1 : region_end(at, structure_.parent(inst.link()));
      case Op::Param: same_[at] = agreed_value(at); break;
      case Op::Repeat:
        for (u32 i = 1, loop = inst[0].index(); i < inst.count; ++i) {
          if (!first_values_[loop + i] || known(inst[i]) == same_[loop + i]) continue;
          first_values_[loop + i] = {};
          --assumed_;
        }
        break;
      case Op::Case:
      case Op::Exit:
      case Op::Continue:
      case Op::Fallthrough: taken_in_[at] = round_; break;
      default:
        if (traits(inst.op).effect == Effect::Pure) same_[at] = fold(inst);
    }
    return at + 1;
  }

  Value agreed_value(u32 param) const {
    const u32 join = structure_.join_of(param);
    if (function_.insts[join].op == Op::Loop)
      return first_values_[param] ? known(first_values_[param]) : Value();
    Value agreed;
    for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
         edge = structure_.previous_edge(edge)) {
      if (taken_in_[edge] != round_) continue;
      const Value value = known(edge_values(function_.insts[edge])[param - join - 1]);
      if (agreed && value != agreed) return {};
      agreed = value;
    }
    return agreed.is_local() && agreed.index() > structure_.parent(param) ? Value() : agreed;
  }

  Value fold(const Inst& inst) {
    if (inst.op == Op::Select) {
      const Value condition = known(inst[0]);
      if (module_.is(condition, GlobalKind::Scalar))
        return known(inst[module_[condition].bits != 0 ? 1 : 2]);
      return known(inst[1]) == known(inst[2]) ? known(inst[1]) : Value();
    }
    if (inst.count != 0 && known(inst[0]).is_local()) return {};
    ValueVector operands;
    for (const Value operand : inst.operands()) {
      operands.push_back(known(operand));
      if (operands.back().is_local()) return {};
    }
    return inst.has(flag::kSaturate | flag::kDecorated)
               ? Value()
               : fold_constants(module_, inst.op, inst.type, operands);
  }

  Module& module_;
  const Function& function_;
  Structure structure_;
  std::vector<Value> first_values_;  // of the Params that are still assumed not to change
  std::vector<Value> same_;    // by instruction: the value that it equals under the assumptions
  std::vector<u32> taken_in_;  // by edge: the last round that reached it
  u32 assumed_ = 0;
  u32 round_ = 0;
};

}  // namespace

bool propagate_constants(const Context& context, Function& function) {
  if (!contains(function, Op::Loop)) return false;
  const std::vector<Value> replacements = Propagator(context.module, function).run();
  if (replacements.empty()) return false;
  replace_uses(function, replacements);
  return true;
}

}  // namespace shale::opt
