#include "cost/gpu_driver.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/pressure.h"
#include "ir/copier.h"
#include "ir/properties.h"
#include "opt/passes.h"

namespace shale::cost {
namespace {

using ir::Builder, ir::Copier, ir::EntryPoint, ir::Function, ir::GlobalKind, ir::Inst, ir::Label,
    ir::Module, ir::Type, ir::TypeId, ir::Value, ir::Values;
using opt::Context;

class ElementSelector {
 public:
  ElementSelector(const Context& context, const Function& source, const GpuDriver& driver)
      : module_(context.module),
        driver_(driver),
        source_(source),
        result_(source.blank()),
        builder_(module_, result_, context.optimizing()),
        copier_(builder_, source) {}

  bool selects(const Inst& inst) const {
    constexpr u64 kMostBytes = 2048, kScalarBytes = 4;
    if (inst.op != Op::Load && inst.op != Op::Store) return false;
    const Value root = root_of(source_, inst[0]);
    if (!root.is_local() || source_[root].op != Op::Variable ||
        std::ranges::none_of(path_of(source_, inst[0]), &Value::is_local))
      return false;
    const TypeId type = module_.types[source_[root].type].element;
    const bool is_named =
        driver_.selected_array != Loc::None && source_[root].loc == driver_.selected_array;
    return analysis::scalars_in(module_.types, type) * kScalarBytes <=
           (is_named ? kMostBytes : driver_.architecture.selected_array_bytes);
  }

  Function rewrite() {
    for (u32 at = 0; at < source_.size();) {
      const Inst& inst = source_.insts[at];
      if (!selects(inst)) {
        at = copier_.copy(at);
        continue;
      }
      builder_.set_loc(inst.loc);
      copier_.bind(at++, access(inst, copier_[root_of(source_, inst[0])],
                                copier_[path_of(source_, inst[0])]));
    }
    return std::move(result_);
  }

 private:
  Value access(const Inst& inst, Value pointer, Values path) {
    if (path.empty()) {
      if (inst.op == Op::Load) return builder_.load(pointer, inst.flags);
      builder_.store(pointer, copier_[inst[1]]);
      return {};
    }
    const auto element = [&](Value index) {
      return access(inst, builder_.access_chain(pointer, {index}), path.subspan(1));
    };
    if (module_.is_constant(path[0])) return element(path[0]);
    const TypeId type = builder_.type_of(path[0]);
    const u32 count = module_.types[module_.types[builder_.type_of(pointer)].element].count;
    const bool loads = inst.op == Op::Load;
    Value chosen = loads ? element(module_.number(type, 0)) : Value();
    for (u32 i = loads ? 1 : 0; i < count; ++i) {
      const Value index = module_.number(type, static_cast<i32>(i));
      const Label branch =
          builder_.begin_if(builder_.emit(Op::IEqual, ir::kBool, {path[0], index}));
      const Value own = element(index);
      loads ? builder_.exit(branch, {own}) : builder_.exit(branch);
      builder_.begin_else();
      loads ? builder_.exit(branch, {chosen}) : builder_.exit(branch);
      const Values joined = builder_.end();
      if (loads) chosen = joined[0];
    }
    return chosen;
  }

  Module& module_;
  const GpuDriver& driver_;
  const Function& source_;
  Function result_;
  Builder builder_;
  Copier copier_;
};

}  // namespace

bool unroll_as_driver(const Context& context, Function& function, const GpuDriver& driver) {
  const Architecture& architecture = driver.architecture;
  return opt::unroll_small_loops(
      context, function,
      {architecture.unrolled_trips, architecture.unrolled_scalars, "a driver would"});
}

bool select_elements(const Context& context, Function& function, const GpuDriver& driver) {
  ElementSelector selector(context, function, driver);
  if (std::ranges::none_of(function.insts,
                           [&](const Inst& inst) { return selector.selects(inst); }))
    return false;
  function = selector.rewrite();
  return true;
}

bool hold_outputs_in_variables(const Context& context, Function& function) {
  Module& module = context.module;
  if (std::ranges::none_of(module.entry_points, [&](const EntryPoint& entry) {
        return &module.functions[entry.function] == &function &&
               (entry.model == spv::ExecutionModel::Vertex ||
                entry.model == spv::ExecutionModel::Fragment);
      }))
    return false;
  Function result = function.blank();
  Builder builder(module, result, context.optimizing());
  Copier copier(builder, function);
  std::vector<Value> locals(module.global_count());
  std::vector<std::pair<Value, Loc>> outputs;
  for (const Inst& inst : function.insts) {
    const Value root = inst.op == Op::Store ? root_of(function, inst[0]) : Value();
    if (!module.is(root, GlobalKind::Variable) || locals[root.index()]) continue;
    const Type pointer = module.types[module[root].type];
    if (pointer.storage() != spv::StorageClass::Output) continue;
    builder.set_loc(inst.loc);
    locals[root.index()] =
        builder.variable(pointer.element, 0, {module.string(module.declaration_of(root).name)});
    outputs.emplace_back(root, inst.loc);
  }
  copier.replace_globals(locals);
  for (u32 at = 0; at < function.size(); at = copier.copy(at)) {
    if (function.insts[at].op != Op::Return) continue;
    for (const auto& [output, loc] : outputs) {
      builder.set_loc(loc);
      builder.store(output, builder.load(locals[output.index()]));
    }
  }
  function = std::move(result);
  return true;
}

}  // namespace shale::cost
