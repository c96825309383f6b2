#include "analysis/structure.h"
#include "ir/properties.h"
#include "legalize/source/for_source.h"

namespace shale::legalize::source {

using namespace ir;

namespace {

u64 key_of(const Inst& inst) { return pair_key(raw(inst.loc), raw(inst.op)); }

}  // namespace

ValueNames::ValueNames(const Module& module,
                       const std::function<bool(std::string_view)>& is_usable) {
  for (const Function& function : module.functions) {
    for (const Inst& store : function.insts) {
      if (store.op != Op::Store || !store[1].is_local()) continue;
      std::string_view name;
      if (store[0].is_local() && function[store[0]].op == Op::Variable &&
          function[store[0]].count != 0)
        name = module.text_of(function[store[0]][0]);
      if (module.is(store[0], GlobalKind::Variable) &&
          module.types[module[store[0]].type].storage() == spv::StorageClass::Private)
        name = module.declaration_of(store[0]).name;
      std::string_view& known = names_[key_of(function[store[1]])];
      if (known.empty() && !name.empty() && is_usable(name)) known = name;
    }
  }
}

ValueNames::ValueNames(const Module& module) {
  for (const Function& function : module.functions) {
    for (const Inst& store : function.insts) {
      if (store.op != Op::Store || !store[1].is_local()) continue;
      std::string_view& known = names_[key_of(function[store[1]])];
      const Value root = root_of(function, store[0]);
      if (!known.empty()) continue;
      if (module.is(root, GlobalKind::Variable)) known = module.declaration_of(root).name;
      if (root.is_local() && function[root].count == 1 &&
          module.is(function[root][0], GlobalKind::String))
        known = module.text_of(function[root][0]);
    }
  }
}

void ValueNames::apply(Function& function, const SourceManager* sources) const {
  std::vector<std::string_view>& names = function.value_names =
      std::vector<std::string_view>(function.size());
  for (u32 at = 0; at < function.size(); ++at) {
    Inst inst = function.insts[at];
    if (sources != nullptr) inst.loc = sources->without_calls(inst.loc);
    const std::string_view* name = names_.find(key_of(inst));
    if (name != nullptr && inst.loc != Loc::None && inst.op != Op::Variable &&
        inst.op != Op::FunctionParameter)
      names[at] = *name;
  }
  // A join, a select or an unnamed variable takes the name of a value that flows into it.
  const analysis::Structure structure(function);
  const auto inherit = [&](u32 at, Value value) {
    if (names[at].empty() && value.is_local()) names[at] = names[value.index()];
  };
  for (u32 at = 0; at < function.size(); ++at) {
    const Inst& inst = function.insts[at];
    if (inst.op == Op::Store && inst[0].is_local() && function[inst[0]].op == Op::Variable &&
        function[inst[0]].count == 0)
      inherit(inst[0].index(), inst[1]);
    if (inst.op == Op::Select) {
      inherit(at, inst[1]);
      inherit(at, inst[2]);
    }
    if (inst.op != Op::Param) continue;
    const u32 join = structure.join_of(at);
    for (u32 edge = structure.last_edge(join); edge != analysis::Structure::kNone;
         edge = structure.previous_edge(edge))
      inherit(at, edge_values(function.insts[edge])[at - join - 1]);
  }
}

}  // namespace shale::legalize::source
