// Inlines from the top down, so each instruction is copied once however deep the calls go.
// A call becomes a block, and its returns become exits.
#include <algorithm>
#include <deque>

#include "analysis/call_graph.h"
#include "base/limits.h"
#include "ir/copier.h"
#include "ir/properties.h"
#include "opt/inline_choice.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

class Inliner {
 public:
  Inliner(Module& module, const std::vector<bool>& chosen, const Function& root,
          Builder::Settings settings, SourceManager* traced_calls, u32 expected)
      : module_(module),
        chosen_(chosen),
        traced_calls_(traced_calls),
        result_(root.blank()),
        builder_(module, result_, settings, expected) {
    calls_.emplace_back(builder_, root);
  }

  void make_private_variables_local(const std::vector<bool>& shared) {
    for (const Declaration& variable : module_.declarations) {
      const Type pointer = module_.types[module_[variable.value].type];
      if (!pointer.is(TypeKind::Pointer) || pointer.storage() != spv::StorageClass::Private ||
          (variable.memory & memory::kReadOnly) != 0 || shared[variable.value.index()]) {
        continue;
      }
      const bool relaxed = variable.has(spv::Decoration::RelaxedPrecision);
      if (variable.decorations.size() > (relaxed ? 1 : 0)) continue;
      ValueVector name;
      if (!variable.name.empty() && module_.types[pointer.element].is_aggregate())
        name.push_back(module_.string(variable.name));
      builder_.set_loc(variable.loc);
      const Value local = builder_.variable(pointer.element, relaxed ? flag::kRelaxed : 0, name);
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

  const Function& callee_of(const Inst& call) {
    const Function& callee = module_.functions[call[0].index()];
    if (traced_calls_ == nullptr) return callee;
    Function& traced = traced_.emplace_back(callee.view());
    for (Inst& inst : traced.insts)
      inst.loc = traced_calls_->add_call(inst.loc, call.loc, callee.name);
    return traced;
  }

  void step(Call& call) {
    const Inst& inst = call.copier.source().insts[call.at];
    if (inst.op == Op::Call && chosen_[inst[0].index()]) {
      const ValueVector arguments = call.copier[Values(inst.operands().subspan(1))];
      Call& inner = calls_.emplace_back(builder_, callee_of(inst));
      inner.copier.replace_globals(globals_);
      builder_.set_loc(inst.loc);
      inner.block = builder_.begin_block();
      // Calls that add no instruction would otherwise be unbounded work.
      if (++inlined_ > limits::kFunctionInstructions) throw FunctionTooLarge{inst.loc};
      for (const Value argument : arguments) {
        const bool is_marked = inner.copier.source().insts[inner.at].has(flag::kNonUniform);
        inner.copier.bind(inner.at++, is_marked ? builder_.mark_nonuniform(argument) : argument);
      }
    } else if (is_return(inst.op) && calls_.size() > 1) {
      builder_.exit(call.block, call.copier[Values(inst.operands())]);
      call.at = call.copier.after(call.at);
    } else {
      call.at = call.copier.copy(call.at);
    }
  }

  void finish_call() {
    calls_.pop_back();
    if (traced_calls_ != nullptr) traced_.pop_back();
    Call& caller = calls_.back();
    const Values returned = builder_.end();
    if (!returned.empty()) caller.copier.bind(caller.at, returned[0]);
    caller.at = caller.copier.after(caller.at);
  }

  Module& module_;
  const std::vector<bool>& chosen_;
  SourceManager* traced_calls_;
  std::deque<Function> traced_;
  Function result_;
  Builder builder_;
  std::deque<Call> calls_;
  std::vector<Value> globals_;
  u32 inlined_ = 0;
};

// By global: whether a function that is still called names it, itself or through a callee.
std::vector<bool> globals_of_callees(const Module& module, std::span<const u32> order,
                                     const std::vector<bool>& chosen) {
  std::vector<bool> named(module.global_count()), is_below_call(module.functions.size());
  for (const u32 index : analysis::operand_functions(module)) is_below_call[index] = true;
  for (auto index = order.rbegin(); index != order.rend(); ++index) {
    const bool is_called = is_below_call[*index];
    for (const Inst& inst : module.functions[*index].insts) {
      if (inst.op == Op::Call && (is_called || !chosen[inst[0].index()]))
        is_below_call[inst[0].index()] = true;
      if (!is_called) continue;
      for (const Value operand : inst.operands()) {
        if (operand.is_global()) named[operand.index()] = true;
      }
    }
  }
  return named;
}

// A module that was read does not say which of its Private variables are never written.
void mark_constant_tables(Module& module, std::span<const u32> order) {
  std::vector<bool> may_change(module.global_count());
  for (const u32 index : order) {
    const Function& function = module.functions[index];
    for (const Inst& inst : function.insts) {
      if (inst.op == Op::Load || inst.op == Op::AccessChain) continue;
      for (const Value operand : inst.operands()) {
        if (const Value root = root_of(function, operand); root.is_global())
          may_change[root.index()] = true;
      }
    }
  }
  for (Declaration& variable : module.declarations) {
    const Type pointer = module.types[module[variable.value].type];
    if (pointer.is(TypeKind::Pointer) && pointer.storage() == spv::StorageClass::Private &&
        module.is_constant_or_specialized(variable.initializer) &&
        !may_change[variable.value.index()])
      variable.memory |= memory::kReadOnly;
  }
}

void inline_chosen(Module& module, std::span<const u32> order, std::vector<bool> chosen,
                   Builder::Settings settings, SourceManager* traced_calls) {
  for (const EntryPoint& entry : module.entry_points) chosen[entry.function] = false;
  for (const u32 index : analysis::operand_functions(module)) chosen[index] = false;
  const bool optimizes = settings.mode == Builder::Mode::Optimize;
  if (!optimizes && std::ranges::none_of(order, [&](u32 index) { return chosen[index]; })) return;
  const std::vector<bool> shared = globals_of_callees(module, order, chosen);
  u32 inlined = 0;
  for (const u32 index : order) inlined += chosen[index] ? module.functions[index].size() : 0;
  for (const u32 index : order) {
    if (chosen[index]) continue;
    Inliner inliner(module, chosen, module.functions[index], settings, traced_calls,
                    module.functions[index].size() + std::exchange(inlined, 0) * 2);
    if (optimizes && std::ranges::count(module.entry_points, index, &EntryPoint::function) != 0)
      inliner.make_private_variables_local(shared);
    module.functions[index] = inliner.run();
  }
  for (const u32 index : order) {
    if (chosen[index]) module.functions[index] = module.functions[index].blank();
  }
}

}  // namespace

void inline_required_calls(Module& module) {
  std::vector<bool> chosen;
  chosen.reserve(module.functions.size());
  for (const Function& function : module.functions) chosen.push_back(function.must_inline);
  inline_chosen(module, analysis::callees_first(module), std::move(chosen),
                Builder::Mode::AsWritten, nullptr);
}

void inline_calls(const Context& context) {
  const std::vector<u32> order = analysis::callees_first(context.module);
  if (context.module.requirements_are_complete) mark_constant_tables(context.module, order);
  inline_chosen(context.module, order, choose_inlined(context, order), context.optimizing(),
                context.traced_calls);
}

}  // namespace shale::opt
