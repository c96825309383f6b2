// Inlines from the top down, so each instruction is copied once however deep the calls go.
// A call becomes a block, and its returns become exits.
#include <algorithm>
#include <deque>

#include "analysis/call_graph.h"
#include "base/limits.h"
#include "ir/copier.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

// Which functions are to be inlined into all their callers.
std::vector<bool> choose(const Module& module, const std::vector<u32>& order, Inlining inlining) {
  struct Cost {
    u64 size = 0;
    u32 depth = 0;
  };
  std::vector<Cost> costs(module.functions.size());
  std::vector<bool> chosen(module.functions.size());
  for (const u32 index : order) {
    const Function& function = module.functions[index];
    const bool refused = (function.control & raw(spv::FunctionControl::DontInline)) != 0;
    chosen[index] = function.must_inline || (inlining == Inlining::All && !refused);
  }
  if (inlining == Inlining::Required) return chosen;

  // Half of SPIR-V's limit, since unrolling and legalizing add levels.
  constexpr u32 kDepthBudget = limits::kControlFlowDepth / 2;
  for (const u32 index : order) {
    const Function& function = module.functions[index];
    Cost& cost = costs[index];
    cost.size = function.size();
    // Its block stays if it has more than one return.
    u32 depth = std::ranges::count_if(function.insts, is_return, &Inst::op) > 1 ? 1 : 0;
    for (const Inst& inst : function.insts) {
      if (opens_construct(inst.op)) cost.depth = std::max(cost.depth, ++depth);
      if (inst.op == Op::End) --depth;
      if (inst.op != Op::Call || !chosen[inst[0].index()]) continue;
      const u32 callee = inst[0].index();
      const Cost added = costs[callee];
      if (cost.size + added.size > limits::kInlineBudget || depth + added.depth > kDepthBudget) {
        chosen[callee] = module.functions[callee].must_inline;
      } else {
        cost.size += added.size;
        cost.depth = std::max(cost.depth, depth + added.depth);
      }
    }
  }
  return chosen;
}

class Inliner {
 public:
  Inliner(Module& module, const std::vector<bool>& chosen, const Function& root, Builder::Mode mode)
      : module_(module), chosen_(chosen), result_(root.blank()), builder_(module, result_, mode) {
    calls_.emplace_back(builder_, root);
  }

  void make_private_variables_local() {
    for (const Declaration& variable : module_.declarations) {
      const Type pointer = module_.types[module_[variable.value].type];
      if (!pointer.is(TypeKind::Pointer) || pointer.storage() != spv::StorageClass::Private ||
          (variable.memory & memory::kReadOnly) != 0) {
        continue;
      }
      const bool relaxed = variable.has(spv::Decoration::RelaxedPrecision);
      if (variable.decorations.size() > (relaxed ? 1 : 0)) continue;
      const Value local = builder_.variable(pointer.element, relaxed ? flag::kRelaxed : 0);
      if (variable.initializer) builder_.store(local, variable.initializer);
      globals_.resize(variable.value.index() + 1);
      globals_.back() = local;
    }
    calls_.back().copier.replace_globals(globals_);
  }

  Function run() {
    while (true) {
      Call& call = calls_.back();
      if (call.at < call.copier.source().size()) {
        step(call);
      } else if (calls_.size() > 1) {
        finish_call();
      } else {
        return std::move(result_);
      }
    }
  }

 private:
  struct Call {
    Call(Builder& builder, const Function& function) : copier(builder, function) {}
    Copier copier;
    u32 at = 0;
    Label block{};
  };

  void step(Call& call) {
    const Inst& inst = call.copier.source().insts[call.at];
    if (inst.op == Op::Call && chosen_[inst[0].index()]) {
      const ValueVector arguments = call.copier[Values(inst.operands().subspan(1))];
      Call& inner = calls_.emplace_back(builder_, module_.functions[inst[0].index()]);
      inner.copier.replace_globals(globals_);
      builder_.set_loc(inst.loc);
      inner.block = builder_.begin_block();
      // Calls that add no instruction would otherwise be unbounded work.
      if (++inlined_ > limits::kFunctionInstructions) throw FunctionTooLarge{inst.loc};
      for (const Value argument : arguments) inner.copier.bind(inner.at++, argument);
    } else if (is_return(inst.op) && calls_.size() > 1) {
      builder_.exit(call.block, call.copier[Values(inst.operands())]);
      call.at = call.copier.after(call.at);
    } else {
      call.at = call.copier.copy(call.at);
    }
  }

  void finish_call() {
    calls_.pop_back();
    Call& caller = calls_.back();
    const Values returned = builder_.end();
    if (!returned.empty()) caller.copier.bind(caller.at, returned[0]);
    caller.at = caller.copier.after(caller.at);
  }

  Module& module_;
  const std::vector<bool>& chosen_;
  Function result_;
  Builder builder_;
  std::deque<Call> calls_;
  std::vector<Value> globals_;
  u32 inlined_ = 0;
};

}  // namespace

void inline_calls(Module& module, Inlining inlining) {
  const std::vector<u32> order = analysis::callees_first(module);
  std::vector<bool> chosen = choose(module, order, inlining);
  for (const EntryPoint& entry : module.entry_points) chosen[entry.function] = false;
  const auto remaining = static_cast<size_t>(
      std::count_if(order.begin(), order.end(), [&](u32 index) { return !chosen[index]; }));
  if (inlining == Inlining::Required && remaining == order.size()) return;

  const bool has_only_entries = std::ranges::all_of(order, [&](u32 index) {
    return chosen[index] ||
           std::ranges::count(module.entry_points, index, &EntryPoint::function) != 0;
  });
  const auto mode = inlining == Inlining::All ? Builder::Mode::Optimize : Builder::Mode::AsWritten;
  for (const u32 index : order) {
    if (chosen[index]) continue;
    Inliner inliner(module, chosen, module.functions[index], mode);
    if (inlining == Inlining::All && has_only_entries) inliner.make_private_variables_local();
    module.functions[index] = inliner.run();
  }
  for (const u32 index : order) {
    if (chosen[index]) module.functions[index] = module.functions[index].blank();
  }
}

}  // namespace shale::opt
