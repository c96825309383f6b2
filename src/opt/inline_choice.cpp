#include "opt/inline_choice.h"

#include <algorithm>

#include "base/limits.h"

namespace shale::opt {
namespace {

using namespace ir;

// Estimates a function's size after its variables are promoted, not counting its callees.
u32 size_after_promotion(const Module& module, const Function& function) {
  u32 size = 0;
  for (const Inst& inst : function.insts) {
    const bool is_access =
        inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::AccessChain;
    const bool vanishes = is_access ? module.types[module.type_of(function, inst[0])].storage() ==
                                          spv::StorageClass::Function
                                    : inst.op == Op::Variable || inst.op == Op::FunctionParameter ||
                                          inst.op == Op::Nop || inst.op == Op::CompositeExtract ||
                                          inst.op == Op::Call || is_return(inst.op);
    size += vanishes ? 0 : 1;
  }
  return size;
}

// Whether the function can stay a call without hindering the optimization of its callers. It must
// take and return only numbers, and use no writable Private variable, handle, non-uniform mark or
// kill.
bool is_self_contained(const Module& module, const Function& function) {
  const auto is_plain = [&](TypeId type) {
    return type == TypeId::Void || module.types[type].is_numbers();
  };
  return is_plain(function.result) && std::ranges::none_of(function.insts, [&](const Inst& inst) {
           if (inst.op == Op::FunctionParameter) return !is_plain(inst.type);
           return is_kill(inst.op) || inst.op == Op::Handle || inst.op == Op::HandleTarget ||
                  inst.has(flag::kNonUniform) ||
                  std::ranges::any_of(inst.operands(), [&](Value operand) {
                    return module.is(operand, GlobalKind::Variable) &&
                           module.types[module[operand].type].storage() ==
                               spv::StorageClass::Private &&
                           (module.declaration_of(operand).memory & memory::kReadOnly) == 0;
                  });
         });
}

// At -Os, a function is not inlined if its copies would outweigh one body and the calls.
void keep_shared_functions(const Context& context, std::span<const u32> order,
                           std::vector<bool>& chosen) {
  constexpr u64 kLeastSaving = 24, kCostOfCall = 4;
  const Module& module = context.module;
  struct Facts {
    u64 size = 0, copies = 0;
    bool can_stay = false;
  };
  std::vector<Facts> facts(module.functions.size());
  for (const u32 index : order) {
    const Function& function = module.functions[index];
    Facts& own = facts[index] = {size_after_promotion(module, function), 0,
                                 is_self_contained(module, function)};
    for (const Inst& inst : function.insts) {
      if (inst.op != Op::Call) continue;
      own.size = std::min<u64>(own.size + facts[inst[0].index()].size, limits::kInlineBudget);
      own.can_stay = own.can_stay && facts[inst[0].index()].can_stay;
    }
  }
  for (auto index = order.rbegin(); index != order.rend(); ++index) {
    const Function& function = module.functions[*index];
    Facts& own = facts[*index];
    const bool is_forced =
        function.must_inline || (function.control & raw(spv::FunctionControl::Inline)) != 0;
    if (own.can_stay && !is_forced && own.copies > 1 &&
        (own.copies - 1) * own.size > kLeastSaving + own.copies * kCostOfCall)
      chosen[*index] = false;
    const u64 copies = chosen[*index] ? std::clamp<u64>(own.copies, 1, limits::kInlineBudget) : 1;
    for (const Inst& inst : function.insts) {
      if (inst.op == Op::Call) facts[inst[0].index()].copies += copies;
    }
  }
}

}  // namespace

void keep_within_budget(const Module& module, std::span<const u32> order,
                        std::vector<bool>& chosen) {
  // Half of SPIR-V's limit, since unrolling and legalizing add levels.
  constexpr u32 kDepthBudget = limits::kControlFlowDepth / 2;
  struct Cost {
    u64 size = 0;
    u32 depth = 0;
  };
  std::vector<Cost> costs(module.functions.size());
  for (const u32 index : order) {
    const Function& function = module.functions[index];
    Cost& cost = costs[index];
    cost.size = function.size();
    // A function with several returns needs a block when inlined, which is one more level.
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
}

std::vector<bool> choose_inlined(const Context& context, std::span<const u32> order) {
  const Module& module = context.module;
  std::vector<bool> chosen(module.functions.size());
  for (const u32 index : order) {
    const Function& function = module.functions[index];
    chosen[index] =
        function.must_inline || (function.control & raw(spv::FunctionControl::DontInline)) == 0;
  }
  if (context.options.for_size && !context.options.must_flatten)
    keep_shared_functions(context, order, chosen);
  keep_within_budget(module, order, chosen);
  return chosen;
}

}  // namespace shale::opt
