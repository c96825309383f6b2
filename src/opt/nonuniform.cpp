#include "opt/nonuniform.h"

#include <algorithm>
#include <vector>

#include "analysis/call_graph.h"
#include "analysis/value_flow.h"
#include "ir/properties.h"
#include "ir/rearrange.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::ValueFlow;

bool points_to_descriptor_array(const Module& module, TypeId id) {
  const Type pointer = module.types[id];
  if (!pointer.is(TypeKind::Pointer) || !module.types[pointer.element].is_array()) return false;
  const spv::StorageClass storage = pointer.storage();
  return holds_descriptors(storage) || storage == spv::StorageClass::Uniform ||
         storage == spv::StorageClass::StorageBuffer;
}

bool is_marked(const Inst& inst) { return inst.has(flag::kNonUniform); }

// Gives the operand by which `inst` chooses a descriptor. Gives null if there is none, or if it is
// marked already.
Value* unmarked_choice(const Module& module, const Function& function, const Inst& inst) {
  if (inst.op != Op::AccessChain && inst.op != Op::Handle && inst.op != Op::HandleTarget)
    return nullptr;
  Value& choice = inst.operands()[inst.op == Op::HandleTarget ? 0 : inst.op == Op::Handle ? 2 : 1];
  if (!choice.is_local() || is_marked(function[choice]) || function[choice].op == Op::Handle)
    return nullptr;
  return inst.op == Op::HandleTarget ||
                 points_to_descriptor_array(module, module.type_of(function, inst[0]))
             ? &choice
             : nullptr;
}

template <class Test>
bool any_instruction(const Module& module, std::span<const u32> functions, Test test) {
  return std::ranges::any_of(functions, [&](u32 index) {
    const Function& function = module.functions[index];
    return std::ranges::any_of(function.insts,
                               [&](const Inst& inst) { return test(function, inst); });
  });
}

template <class Test>
ValueFlow flow_from(const Module& module, std::span<const u32> functions, ValueFlow::Kind kind,
                    Test is_source) {
  ValueFlow flow(module, functions, kind);
  for (const u32 index : functions) {
    const Function& function = module.functions[index];
    for (u32 at = 0; at < function.size(); ++at) {
      if (is_source(function, function.insts[at])) flow.spread_from(index, at);
    }
  }
  return flow;
}

// `needs_mark` is given an instruction and the operand by which it chooses a descriptor.
template <class Test>
void mark_choices(const Module& module, Function& function, Test needs_mark) {
  const u32 size = function.size();
  std::vector<u32> order;
  order.reserve(size);
  for (u32 at = 0; at < size; ++at) {
    const Inst inst = function.insts[at];
    if (Value* choice = unmarked_choice(module, function, inst);
        choice != nullptr && needs_mark(inst, *choice)) {
      const std::span<Value> copied = function.operand_arena.copy<Value>(Values{*choice});
      const TypeId type = function[*choice].type;
      *choice = Value::local(function.size());
      order.push_back(function.size());
      function.insts.push_back(
          {copied.data(), 1, type, inst.loc, Op::CopyObject, flag::kNonUniform});
    }
    order.push_back(at);
  }
  if (function.size() != size) rearrange(function, order);
}

// Whether `inst` is a parameter that receives a descriptor, which the callers choose.
bool is_descriptor_parameter(const Module& module, const Inst& inst) {
  if (inst.op != Op::FunctionParameter) return false;
  const Type type = module.types[inst.type];
  return type.is(TypeKind::Pointer) ? holds_descriptors(type.storage())
                                    : type.has(holds::kDescriptor);
}

void follow_marks(Module& module, std::span<const u32> functions) {
  const ValueFlow flow =
      flow_from(module, functions, ValueFlow::Kind::Data,
                [](const Function&, const Inst& inst) { return is_marked(inst); });
  for (const u32 index : functions) {
    Function& function = module.functions[index];
    for (u32 at = 0; function.insts[at].op == Op::FunctionParameter; ++at) {
      if (is_descriptor_parameter(module, function.insts[at]) &&
          flow.has_reached(index, Value::local(at)))
        function.insts[at].flags |= flag::kNonUniform;
    }
    mark_choices(module, function,
                 [&](const Inst&, Value choice) { return flow.has_reached(index, choice); });
  }
}

}  // namespace

bool has_descriptor_arrays(const Module& module) {
  return std::ranges::any_of(module.declarations, [&](const Declaration& variable) {
    return points_to_descriptor_array(module, module[variable.value].type);
  });
}

void place_nonuniform_marks(Module& module, std::span<const u32> functions) {
  if (!any_instruction(module, functions,
                       [](const Function&, const Inst& inst) { return is_marked(inst); }))
    return;
  // Most shaders put each mark right at its access, and then there is no flow to follow.
  if (any_instruction(module, functions, [&](const Function& function, const Inst& inst) {
        return unmarked_choice(module, function, inst) != nullptr ||
               is_descriptor_parameter(module, inst);
      }))
    follow_marks(module, functions);
}

bool fold_marked_constants(const Context& context, Function& function) {
  if (std::ranges::none_of(function.insts, [&](const Inst& inst) {
        return inst.op == Op::CopyObject && context.module.is_constant(inst[0]);
      }))
    return false;
  simplify_function(context, function);
  return true;
}

void mark_divergent_handles(Module& module) {
  if (!has_descriptor_arrays(module)) return;
  const std::vector<u32> functions = analysis::callees_first(module);
  if (!any_instruction(module, functions, [&](const Function& function, const Inst& inst) {
        return inst.op == Op::HandleTarget && unmarked_choice(module, function, inst) != nullptr;
      }))
    return;
  const ValueFlow divergent =
      flow_from(module, functions, ValueFlow::Kind::Divergence,
                [&](const Function& function, const Inst& inst) {
                  return analysis::is_source_of_divergence(module, function, inst);
                });
  const ValueFlow of_arrays = flow_from(
      module, functions, ValueFlow::Kind::Data, [&](const Function& function, const Inst& inst) {
        return inst.op == Op::Handle &&
               points_to_descriptor_array(module, module.type_of(function, inst[0]));
      });
  for (const u32 index : functions) {
    mark_choices(module, module.functions[index], [&](const Inst& inst, Value handle) {
      return inst.op == Op::HandleTarget && divergent.has_reached(index, handle) &&
             of_arrays.has_reached(index, handle);
    });
  }
}

}  // namespace shale::opt
