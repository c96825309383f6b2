// Inlines from the top down, so each instruction is copied once however deep the calls go.
// A call becomes a block, and its returns become exits.
#include <algorithm>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "analysis/call_graph.h"
#include "base/limits.h"
#include "ir/copier.h"
#include "ir/properties.h"
#include "opt/inline_choice.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

// Whether a Private variable may become a local. A read-only one stays global as a constant table,
// and a local can have no decoration except RelaxedPrecision.
bool can_become_local(const Module& module, const Declaration& variable) {
  const Type pointer = module.types[module[variable.value].type];
  return pointer.is(TypeKind::Pointer) && pointer.storage() == spv::StorageClass::Private &&
         (variable.memory & memory::kReadOnly) == 0 &&
         variable.decorations.size() <= (variable.has(spv::Decoration::RelaxedPrecision) ? 1 : 0);
}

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

  // `stays_global` is indexed by global.
  void make_private_variables_local(const std::vector<bool>& stays_global) {
    for (const Declaration& variable : module_.declarations) {
      if (stays_global[variable.value.index()] || !can_become_local(module_, variable)) continue;
      const Type pointer = module_.types[module_[variable.value].type];
      const bool relaxed = variable.has(spv::Decoration::RelaxedPrecision);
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
      // Calls are counted too, or a tree of calls to empty functions could take unbounded time.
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

void mark_global_operands(const Function& function, std::vector<bool>& is_used) {
  for (const Inst& inst : function.insts) {
    for (const Value operand : inst.operands()) {
      if (operand.is_global()) is_used[operand.index()] = true;
    }
  }
}

// Gives a flag for each global, set if it is used by a function that is still called after
// inlining, or by a callee of such a function.
std::vector<bool> globals_of_callees(const Module& module, std::span<const u32> order,
                                     const std::vector<bool>& chosen) {
  std::vector<bool> named(module.global_count()), is_below_call(module.functions.size());
  for (const u32 index : analysis::operand_functions(module)) is_below_call[index] = true;
  for (auto index = order.rbegin(); index != order.rend(); ++index) {
    const bool is_called = is_below_call[*index];
    for (const Inst& inst : module.functions[*index].insts) {
      if (inst.op == Op::Call && (is_called || !chosen[inst[0].index()]))
        is_below_call[inst[0].index()] = true;
    }
    if (is_called) mark_global_operands(module.functions[*index], named);
  }
  return named;
}

// SPIR-V cannot say that a Private variable is constant, so this finds those that are never
// written.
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

// Entry points and functions that are operands must keep their bodies.
void keep_roots(const Module& module, std::vector<bool>& chosen) {
  for (const EntryPoint& entry : module.entry_points) chosen[entry.function] = false;
  for (const u32 index : analysis::operand_functions(module)) chosen[index] = false;
}

// If `stays_global` is given, the Private variables that it does not flag become locals of each
// entry point.
void inline_chosen(Module& module, std::span<const u32> order, const std::vector<bool>& chosen,
                   const std::vector<bool>* stays_global, Builder::Settings settings,
                   SourceManager* traced_calls = nullptr) {
  u32 inlined = 0;
  for (const u32 index : order) inlined += chosen[index] ? module.functions[index].size() : 0;
  for (const u32 index : order) {
    if (chosen[index]) continue;
    Inliner inliner(module, chosen, module.functions[index], settings, traced_calls,
                    module.functions[index].size() + std::exchange(inlined, 0) * 2);
    if (stays_global != nullptr &&
        std::ranges::count(module.entry_points, index, &EntryPoint::function) != 0)
      inliner.make_private_variables_local(*stays_global);
    module.functions[index] = inliner.run();
  }
  for (const u32 index : order) {
    if (chosen[index]) module.functions[index] = module.functions[index].blank();
  }
}

void inline_and_simplify(const Context& context, std::span<const u32> order,
                         std::vector<bool> chosen) {
  keep_roots(context.module, chosen);
  const std::vector<bool> stays_global = globals_of_callees(context.module, order, chosen);
  inline_chosen(context.module, order, chosen, &stays_global, context.optimizing(),
                context.traced_calls);
}

// Empties the unreachable functions. Otherwise they could keep calls to functions whose bodies are
// dropped after inlining.
void drop_unreachable_functions(Module& module, std::span<const u32> order) {
  std::vector<bool> is_reached(module.functions.size());
  for (const u32 index : order) is_reached[index] = true;
  for (u32 index = 0; index < is_reached.size(); ++index) {
    if (!is_reached[index]) module.functions[index] = module.functions[index].blank();
  }
}

bool is_any_chosen(std::span<const u32> order, const std::vector<bool>& chosen) {
  return std::ranges::any_of(order, [&](u32 index) { return chosen[index]; });
}

}  // namespace

void inline_required_calls(Module& module) {
  std::vector<bool> chosen;
  chosen.reserve(module.functions.size());
  for (const Function& function : module.functions) chosen.push_back(function.must_inline);
  keep_roots(module, chosen);
  const std::vector<u32> order = analysis::callees_first(module);
  if (is_any_chosen(order, chosen))
    inline_chosen(module, order, chosen, nullptr, Builder::Mode::AsWritten);
}

void inline_calls(const Context& context) {
  const std::vector<u32> order = analysis::callees_first(context.module);
  if (context.module.requirements_are_complete) mark_constant_tables(context.module, order);
  inline_and_simplify(context, order, choose_inlined(context, order));
}

void inline_all_calls(const Context& context) {
  const std::vector<u32> order = analysis::callees_first(context.module);
  std::vector<bool> chosen(context.module.functions.size(), true);
  keep_within_budget(context.module, order, chosen);
  drop_unreachable_functions(context.module, order);
  inline_and_simplify(context, order, std::move(chosen));
}

bool inline_as_written(Module& module, std::vector<bool> chosen,
                       const std::vector<bool>& localized) {
  const std::vector<u32> order = analysis::callees_first(module);
  keep_roots(module, chosen);
  keep_within_budget(module, order, chosen);
  std::vector<bool> stays_global = globals_of_callees(module, order, chosen);
  std::vector<bool> is_used(module.global_count());
  for (const u32 index : order) mark_global_operands(module.functions[index], is_used);
  bool localizes = false;
  for (const Declaration& variable : module.declarations) {
    const u32 global = variable.value.index();
    stays_global[global] = stays_global[global] || !localized[global] || !is_used[global];
    localizes = localizes || (!stays_global[global] && can_become_local(module, variable));
  }
  if (!localizes && !is_any_chosen(order, chosen)) return false;
  drop_unreachable_functions(module, order);
  inline_chosen(module, order, chosen, &stays_global, Builder::Mode::AsWritten);
  return true;
}

}  // namespace shale::opt
