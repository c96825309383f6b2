#include "compare/dead_branches.h"

#include <algorithm>
#include <array>

#include "analysis/structure.h"

namespace shale::compare {
namespace {

using namespace ir;

// Proves that a condition is always true or always false, like `n < 1 && n > 1`. The condition may
// compare one integer input with constants. Its value can only change at those constants, so trying
// them and their neighbours covers every input.
class BranchProver {
 public:
  BranchProver(const Module& module, const Function& function)
      : module_(module), function_(function), structure_(function) {}

  // Returns the value that the condition always has, if that can be proved.
  std::optional<bool> outcome_of(Value condition) {
    input_ = {};
    candidates_ = {0};
    std::optional<bool> outcome;
    for (size_t i = 0; i < candidates_.size(); ++i) {
      bits_ = candidates_[i];
      steps_ = 0;
      const std::optional<bool> value = evaluate(condition);
      if (!value || *value != outcome.value_or(*value)) return std::nullopt;
      outcome = value;
    }
    return outcome;
  }

 private:
  // If `value` is a load from a constant address in read-only memory, returns its variable and
  // indices.
  std::vector<Value> input_path(Value value) const {
    if (!value.is_local() || function_[value].op != Op::Load) return {};
    const Value pointer = function_[value][0];
    const spv::StorageClass storage = module_.types[module_.type_of(function_, pointer)].storage();
    if (storage != spv::StorageClass::Uniform && storage != spv::StorageClass::PushConstant &&
        storage != spv::StorageClass::UniformConstant && storage != spv::StorageClass::Input)
      return {};
    if (pointer.is_global()) return {pointer};
    const Values path = function_[pointer].operands();
    if (function_[pointer].op != Op::AccessChain || !std::ranges::all_of(path, &Value::is_global))
      return {};
    return {path.begin(), path.end()};
  }

  std::optional<bool> compare(const Inst& inst) {
    std::array<eval::Lane, 2> operands;
    u32 inputs = 0;
    if (inst.type != kBool) return std::nullopt;
    for (size_t i = 0; i < 2; ++i) {
      const Scalar scalar = module_.types[module_.type_of(function_, inst[i])].scalar;
      if (module_.is(inst[i], GlobalKind::Scalar)) {
        operands[i] = {scalar, module_[inst[i]].bits};
        for (const u64 near : {operands[i].bits - 1, operands[i].bits, operands[i].bits + 1}) {
          if (std::ranges::count(candidates_, near) == 0) candidates_.push_back(near);
        }
        continue;
      }
      const std::vector<Value> path = input_path(inst[i]);
      if (input_.empty()) input_ = path;
      if (path.empty() || path != input_ || ++inputs == 2) return std::nullopt;
      operands[i] = {scalar, truncate_bits(bits_, scalar)};
      // Also try the values at which signed and unsigned numbers wrap around.
      const u64 ones = truncate_bits(~u64{0}, scalar);
      for (const u64 edge : {ones, ones >> 1, (ones >> 1) + 1}) {
        if (std::ranges::count(candidates_, edge) == 0) candidates_.push_back(edge);
      }
    }
    eval::Lane result{Scalar::Bool};
    eval::evaluate_lane(inst.op, operands, result);
    return result.bits != 0;
  }

  // Evaluates the Param (the phi) that holds the result of a short-circuiting `a && b` or `a || b`.
  std::optional<bool> evaluate_join(u32 param) {
    const u32 end = structure_.join_of(param);
    if (function_.insts[end].op != Op::End) return std::nullopt;
    const u32 opener = function_.insts[end].link();
    if (function_.insts[opener].op != Op::If) return std::nullopt;
    const std::optional<bool> is_taken = evaluate(function_.insts[opener][0]);
    if (!is_taken) return std::nullopt;
    const Inst& exit = function_.insts[(*is_taken ? function_.insts[opener].link() : end) - 1];
    if (exit.op != Op::Exit || exit[0].index() != opener) return std::nullopt;
    return evaluate(exit[param - end]);
  }

  std::optional<bool> evaluate(Value value) {
    constexpr u32 kMostSteps = 32;
    if (module_.is(value, GlobalKind::Scalar)) return module_[value].bits != 0;
    if (!value.is_local() || ++steps_ > kMostSteps) return std::nullopt;
    const Inst& inst = function_[value];
    if (inst.op == Op::Param) return evaluate_join(value.index());
    if (inst.op >= Op::IEqual && inst.op <= Op::SLessThanEqual) return compare(inst);
    if (inst.op != Op::LogicalAnd && inst.op != Op::LogicalOr && inst.op != Op::LogicalNot)
      return std::nullopt;
    const std::optional<bool> a = evaluate(inst[0]);
    if (inst.op == Op::LogicalNot) return a ? std::optional(!*a) : std::nullopt;
    const std::optional<bool> b = evaluate(inst[1]);
    const bool decisive = inst.op == Op::LogicalOr;
    if (a == decisive || b == decisive) return decisive;
    return a && b ? a : std::nullopt;
  }

  const Module& module_;
  const Function& function_;
  analysis::Structure structure_;
  std::vector<Value> input_;
  std::vector<u64> candidates_;
  u64 bits_ = 0;  // the value of the input that is being tried
  u32 steps_ = 0;
};

}  // namespace

std::vector<std::vector<DeadCodeInfo>> find_dead_code(const exec::Program& program) {
  const Module& module = program.constants->module();
  std::vector<std::vector<DeadCodeInfo>> all(module.functions.size());
  std::vector<bool> is_called(module.functions.size());
  // A program has callees before their callers, and the entry point last.
  is_called[program.regions.back().function] = true;
  for (size_t i = program.regions.size(); i-- != 0;) {
    if (program.regions[i].start != 0) continue;
    const u32 index = program.regions[i].function;
    const Function& function = module.functions[index];
    std::vector<DeadCodeInfo>& known = all[index];
    known.assign(function.size(), {!is_called[index], {}});
    BranchProver prover(module, function);
    for (u32 at = 0; at < function.size(); ++at) {
      const Inst& inst = function.insts[at];
      if (known[at].is_dead) continue;
      if (inst.op == Op::Call) is_called[inst[0].index()] = true;
      if (inst.op != Op::If && inst.op != Op::Select) continue;
      const std::optional<bool> outcome = known[at].outcome = prover.outcome_of(inst[0]);
      if (!outcome || inst.op != Op::If) continue;
      std::fill(known.begin() + (*outcome ? inst.link() : at) + 1,
                known.begin() + (*outcome ? function.end_of(at) : inst.link()),
                DeadCodeInfo{true, {}});
    }
  }
  return all;
}

}  // namespace shale::compare
