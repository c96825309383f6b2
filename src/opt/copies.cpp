// Replaces a local variable that is only a copy. Its contents are undefined until it is written, so
// if each part is only ever given one constant, or the matching part of one uniform, then every
// load may read that original instead, wherever the load stands.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "analysis/alias.h"
#include "ir/copier.h"
#include "ir/fold.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Place;

struct Uses {
  std::vector<u32> stores;
  u32 first = 0, last = 0;
};

class OriginalFinder {
 public:
  OriginalFinder(Module& module, const Function& function)
      : module_(module), types_(module.types), function_(function) {}

  // Gives the one constant that the stores write piece by piece, or none.
  Value constant(TypeId type, const Uses& uses) {
    constexpr u32 kMostLeaves = 4096;
    if (types_[type].leaves > kMostLeaves ||
        types_[type].has(holds::kNarrow | holds::kOpaque | holds::kPointer |
                         holds::kSpecializedLength | holds::kCooperativeMatrix | holds::kRaw))
      return {};
    if (!std::ranges::all_of(uses.stores,
                             [&](u32 at) { return module_.is_constant(function_.insts[at][1]); }))
      return {};
    leaves_.assign(types_[type].leaves, {});
    for (const u32 at : uses.stores) {
      const Inst& store = function_.insts[at];
      TypeId part = type;
      u32 leaf = 0;
      for (const Value index : path_of(function_, store[0])) {
        if (!types_[part].is_aggregate() || !module_.is(index, GlobalKind::Scalar) ||
            module_[index].bits >= types_[part].count)
          return {};
        const auto number = static_cast<u32>(module_[index].bits);
        if (types_[part].is_array()) leaf += number * types_[types_[part].element].leaves;
        for (u32 i = 0; i < number && !types_[part].is_array(); ++i)
          leaf += types_[types_.part(part, i)].leaves;
        part = types_.part(part, number);
      }
      if (!spread(store[1], leaf)) return {};
    }
    u32 leaf = 0;
    return gather(type, leaf);
  }

  // Gives the root and the indices of the uniform that the stores copy, or an empty list.
  ValueVector uniform(TypeId type, const Uses& uses) {
    ValueVector agreed;
    for (const u32 at : uses.stores) {
      const Inst& store = function_.insts[at];
      ValueVector source = source_of(store[1]);
      const Values path = path_of(function_, store[0]);
      for (auto index = path.rbegin(); index != path.rend(); ++index) {
        if (!module_.is(*index, GlobalKind::Scalar) || !drop_last(source, module_[*index].bits))
          return {};
      }
      if (source.empty() || (!agreed.empty() && !std::ranges::equal(source, agreed))) return {};
      agreed = source;
    }
    TypeId whole = types_[module_[agreed[0]].type].element;
    for (const Value index : Values(agreed).subspan(1))
      whole = types_.part(
          whole, types_[whole].is(TypeKind::Struct) ? static_cast<u32>(module_[index].bits) : 0);
    // An index into an array of buffers must be uniform, but an index into the copy need not be.
    if (agreed.size() == 1 && types_[whole].is_array()) return {};
    const bool varies = std::ranges::any_of(agreed, &Value::is_local);
    return whole == type && (!varies || is_written_first(uses)) ? agreed : ValueVector();
  }

 private:
  bool spread(Value constant, u32& leaf) {
    const Type type = types_[module_[constant].type];
    if (!type.is_aggregate()) {
      const Value before = std::exchange(leaves_[leaf++], constant);
      return !before || before == constant;
    }
    for (u32 i = 0; i < type.count; ++i) {
      if (!spread(constant_part(module_, constant, i), leaf)) return false;
    }
    return true;
  }

  Value gather(TypeId type, u32& leaf) {
    if (!types_[type].is_aggregate()) {
      const Value value = leaves_[leaf++];
      return value ? value : module_.zero(type);
    }
    ValueVector parts;
    for (u32 i = 0; i < types_[type].count; ++i)
      parts.push_back(gather(types_.part(type, i), leaf));
    return module_.composite(type, parts);
  }

  bool drop_last(ValueVector& source, u64 index) const {
    if (source.size() < 2 || !module_.is(source.back(), GlobalKind::Scalar) ||
        module_[source.back()].bits != index)
      return false;
    source.pop_back();
    return true;
  }

  // Gives the uniform that `value` was loaded from. Push constants do not qualify, because an index
  // into their arrays must be the same for all invocations.
  ValueVector source_of(Value value) const {
    if (!value.is_local()) return {};
    const Inst& inst = function_[value];
    ValueVector source;
    if (inst.op == Op::Load && inst.count == 1 && is_pure(module_, function_, inst)) {
      const Place place(function_, inst[0]);
      if (!place.root.is_global() ||
          types_[module_[place.root].type].storage() != spv::StorageClass::Uniform)
        return {};
      source.push_back(place.root);
      source.append(place.path);
    } else if (inst.op == Op::CompositeConstruct && types_[inst.type].is_aggregate()) {
      for (u32 i = 0; i < inst.count; ++i) {
        ValueVector part = source_of(inst[i]);
        if (!drop_last(part, i) || (i != 0 && !std::ranges::equal(part, source))) return {};
        source = part;
      }
    }
    return source;
  }

  // Whether the variable has a single store, which dominates all its other uses.
  bool is_written_first(const Uses& uses) const {
    if (uses.stores.size() != 1 || uses.stores[0] != uses.first) return false;
    for (u32 at = uses.first; at < uses.last; ++at) {
      const Op op = function_.insts[at].op;
      if (opens_construct(op)) {
        at = function_.end_of(at);
      } else if (is_marker(op)) {
        return false;
      }
    }
    return true;
  }

  Module& module_;
  Types& types_;
  const Function& function_;
  std::vector<Value> leaves_;
};

std::map<u32, Uses> uses_by_variable(const Function& function) {
  const std::vector<bool> escapes = analysis::escaping_variables(function);
  std::map<u32, Uses> all;
  for (u32 at = 0; at < function.size(); ++at) {
    const Inst& inst = function.insts[at];
    if (inst.op != Op::AccessChain && inst.op != Op::Load && inst.op != Op::Store) continue;
    const Value root = root_of(function, inst[0]);
    if (!root.is_local() || function[root].op != Op::Variable || escapes[root.index()]) continue;
    Uses& uses = all[root.index()];
    if (uses.last == 0) uses.first = at;
    uses.last = at;
    if (inst.op == Op::Store) uses.stores.push_back(at);
  }
  return all;
}

Value add_table(Module& module, const Inst& variable, Value constant) {
  Declaration& table =
      module.add_variable(module.types.pointer(spv::StorageClass::Private, module[constant].type),
                          variable.count != 0 ? module.text_of(variable[0]) : "table");
  table.initializer = constant;
  table.memory = memory::kReadOnly;
  return table.value;
}

}  // namespace

bool replace_copies(const Context& context, Function& function) {
  if (!contains(function, Op::Variable)) return false;
  Module& module = context.module;
  OriginalFinder finder(module, function);
  // The root and indices of each original. The key is the variable's index, or its store's index if
  // the path to the original is not constant.
  std::map<u32, ValueVector> originals;
  std::vector<bool> is_dropped(function.size());
  for (const auto& each : uses_by_variable(function)) {
    const Inst& variable = function.insts[each.first];
    const Uses& uses = each.second;
    const TypeId type = module.types[variable.type].element;
    if (uses.stores.empty()) continue;
    const Value constant = finder.constant(type, uses);
    const ValueVector original =
        constant ? ValueVector{add_table(module, variable, constant)} : finder.uniform(type, uses);
    if (original.empty()) continue;
    context.done(variable.loc, "array", [&] {
      return describe_variable(module, variable) +
             (constant ? " became a constant table"
                       : " was removed; the uniform that it copies is read in its place");
    });
    originals[std::ranges::any_of(original, &Value::is_local) ? uses.first : each.first] = original;
    for (const u32 store : uses.stores) is_dropped[store] = true;
    is_dropped[each.first] = true;
  }
  if (originals.empty()) return false;

  Function result = function.blank();
  Builder builder(module, result, context.optimizing());
  Copier copier(builder, function);
  for (u32 at = 0; at < function.size();) {
    if (!is_dropped[at]) {
      at = copier.copy(at);
      continue;
    }
    if (const auto found = originals.find(at); found != originals.end()) {
      const ValueVector original = copier[Values(found->second)];
      const Inst& inst = function.insts[at];
      builder.set_loc(inst.loc);
      copier.bind(inst.op == Op::Variable ? at : inst[0].index(),
                  builder.access_chain(original[0], Values(original).subspan(1)));
    }
    ++at;
  }
  function = std::move(result);
  return true;
}

}  // namespace shale::opt
