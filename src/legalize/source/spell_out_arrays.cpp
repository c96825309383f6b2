// GLSL 110 and ES 100 cannot construct, assign or initialize an array.
#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/call_graph.h"
#include "ir/copier.h"
#include "legalize/source/for_source.h"
#include "opt/passes.h"

namespace shale::legalize::source {
namespace {

using namespace ir;

bool holds_array(const Types& types, TypeId id) {
  if (!types[id].is(TypeKind::Struct)) return types[id].is_array();
  return std::ranges::any_of(types.struct_of(id).members,
                             [&](const Member& member) { return holds_array(types, member.type); });
}

Value load_by_parts(Builder& builder, Value pointer) {
  Module& module = builder.module();
  const TypeId type = module.types[builder.type_of(pointer)].element;
  if (!holds_array(module.types, type)) return builder.load(pointer);
  ValueVector parts;
  for (u32 i = 0; i < module.types[type].count; ++i)
    parts.push_back(load_by_parts(builder, builder.access_chain(pointer, {module.int32(i)})));
  return builder.emit(Op::CompositeConstruct, type, parts);
}

void store_by_parts(Builder& builder, Value pointer, Value value) {
  Module& module = builder.module();
  const TypeId type = builder.type_of(value);
  if (module.is(value, GlobalKind::Undef)) return;
  if (!holds_array(module.types, type)) return builder.store(pointer, value);
  for (u32 i = 0; i < module.types[type].count; ++i) {
    const Value part = builder.extract(value, i);
    store_by_parts(builder, builder.access_chain(pointer, {module.int32(i)}), part);
  }
}

}  // namespace

void spell_out_arrays(const opt::Context& context, const EntryPoint& entry) {
  Module& module = context.module;
  const std::vector<bool> used = analysis::globals_used_by(module, entry);
  // Global arrays with their initializers, which the entry point will store when it starts.
  std::vector<std::pair<Value, Value>> tables;
  for (Declaration& variable : module.declarations) {
    if (!variable.initializer || !used[variable.value.index()] ||
        !holds_array(module.types, module[variable.initializer].type) ||
        module.types[module[variable.value].type].storage() != spv::StorageClass::Private)
      continue;
    tables.emplace_back(variable.value, std::exchange(variable.initializer, {}));
    variable.memory = 0;
  }
  for (const u32 index : analysis::callees_first(module)) {
    Function& function = module.functions[index];
    const auto moves_array = [&](const Inst& inst) {
      return (inst.op == Op::Load || inst.op == Op::Store) &&
             holds_array(module.types, module.types[module.type_of(function, inst[0])].element);
    };
    const bool fills_tables = index == entry.function && !tables.empty();
    if (!fills_tables && std::ranges::none_of(function.insts, moves_array)) continue;
    Function result = function.blank();
    Builder builder(module, result, context.optimizing());
    Copier copier(builder, function);
    for (size_t i = 0; fills_tables && i < tables.size(); ++i)
      store_by_parts(builder, tables[i].first, tables[i].second);
    for (u32 at = 0; at < function.size();) {
      const Inst& inst = function.insts[at];
      if (!moves_array(inst)) {
        at = copier.copy(at);
        continue;
      }
      builder.set_loc(inst.loc);
      inst.op == Op::Load ? copier.bind(at, load_by_parts(builder, copier[inst[0]]))
                          : store_by_parts(builder, copier[inst[0]], copier[inst[1]]);
      ++at;
    }
    function = std::move(result);
    opt::remove_dead_code(context, function);
  }
}

}  // namespace shale::legalize::source
