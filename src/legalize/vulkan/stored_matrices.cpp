#include "legalize/vulkan/stored_matrices.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/call_graph.h"
#include "ir/copier.h"
#include "ir/fold.h"
#include "ir/interface.h"
#include "ir/properties.h"

namespace shale::legalize::vulkan {
namespace {

using ir::LayoutId;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;
using ir::ValueVector;

struct LaidOutType {
  TypeId type = TypeId::None;
  LayoutId layout = LayoutId::None;
};

// Whether `whole` is a matrix of integers or bools that is stored column by column.
bool is_transposed(const ir::Module& module, LaidOutType whole) {
  return module.types[whole.type].is(TypeKind::Array) && module.layouts[whole.layout].row_major;
}

// Maps the types that the code uses to those that the module declares.
class StoredTypes {
 public:
  explicit StoredTypes(ir::Module& module) : module_(module) {}

  LaidOutType of(LaidOutType used) {
    if (!module_.layouts[used.layout].holds_spread) return used;
    const u64 key = pair_key(raw(used.type), raw(used.layout));
    if (const LaidOutType* known = known_.find(key)) return *known;
    const LaidOutType stored = make(used);
    return known_[key] = stored;
  }
  bool differs(LaidOutType used) { return of(used).layout != used.layout; }

 private:
  LaidOutType make(LaidOutType used) {
    ir::Types& types = module_.types;
    const ir::Type type = types[used.type];
    ir::Layout layout = module_.layouts[used.layout];
    TypeId stored = used.type;
    if (is_transposed(module_, used)) {
      const ir::Type row = types[type.element];
      stored = module_.array_type(ir::numeric_type(row.scalar, type.count), row.count);
      ir::Layout column = module_.layouts[layout.element];
      column.size = u64{column.stride} * type.count;
      layout.element = module_.layouts.add(std::move(column));
      layout.row_major = false;
    } else if (type.is(TypeKind::Matrix) && layout.is_spread) {
      stored = module_.array_type(type.element, type.count);
      layout.is_spread = false;
    } else if (type.is_array()) {
      if (!differs({type.element, layout.element})) return used;
      const LaidOutType element = of({type.element, layout.element});
      stored = type.is(TypeKind::Array) ? module_.array_type(element.type, type.count)
                                        : types.runtime_array(element.type);
      layout.element = element.layout;
    } else if (type.is(TypeKind::Struct)) {
      stored = make_struct(used.type, layout);
      if (stored == used.type) return used;
    } else {
      return used;
    }
    return {stored, module_.layouts.add(std::move(layout))};
  }

  TypeId make_struct(TypeId used, ir::Layout& layout) {
    ir::Struct copy = module_.types.struct_of(used);
    bool changed = false;
    for (size_t i = 0; i < copy.members.size(); ++i) {
      ir::Member& member = copy.members[i];
      const LaidOutType stored = of({member.type, layout.fields[i].layout});
      if (stored.layout == layout.fields[i].layout) continue;
      if (member.initializer)
        member.initializer = constant(member.initializer, layout.fields[i].layout);
      member.type = stored.type;
      layout.fields[i].layout = stored.layout;
      changed = true;
    }
    if (!changed) return used;
    const TypeId id = module_.types.add_struct(copy.name);
    module_.types.struct_of(id) = std::move(copy);
    module_.types.complete_struct(id);
    return id;
  }

  // Converts the initializer of a member to the stored type.
  Value constant(Value value, LayoutId layout) {
    const LaidOutType used{module_[value].type, layout};
    if (!differs(used)) return value;
    const TypeId stored = of(used).type;
    ValueVector parts;
    for (u32 i = 0; i < module_.types[stored].count; ++i) {
      if (!is_transposed(module_, used)) {
        parts.push_back(
            constant(ir::constant_part(module_, value, i), module_.layouts.part(layout, i)));
        continue;
      }
      ValueVector column;
      for (u32 row = 0; row < module_.types[used.type].count; ++row)
        column.push_back(ir::constant_part(module_, ir::constant_part(module_, value, row), i));
      parts.push_back(module_.composite(module_.types[stored].element, column));
    }
    return module_.composite(stored, parts);
  }

  ir::Module& module_;
  FlatMap<LaidOutType> known_;
};

// The buffers whose declared types change.
struct ChangedBuffers {
  FlatMap<LaidOutType> contents;  // the type that the code uses, by the pointer to the buffer
  std::vector<Value> variables;   // the replacements, by the old variable's index
  bool has_pointers = false;      // the target of some buffer pointer changed
};

class MatrixAccessRewriter {
 public:
  MatrixAccessRewriter(ir::Module& module, StoredTypes& stored, const ChangedBuffers& buffers,
                       const ir::Function& source, ir::Builder::Settings settings)
      : module_(module),
        stored_(stored),
        buffers_(buffers),
        source_(source),
        result_(source.blank()),
        builder_(module, result_, settings),
        copier_(builder_, source) {
    copier_.replace_globals(buffers.variables);
  }

  ir::Function run() {
    for (u32 at = 0; at < source_.size();) {
      const ir::Inst& inst = source_.insts[at];
      const bool is_chain = inst.op == Op::AccessChain;
      const std::optional<Place> place = is_chain ? place_of(Value::local(at))
                                         : inst.op == Op::Load || inst.op == Op::Store
                                             ? place_of(inst[0])
                                             : std::nullopt;
      if (!place) {
        at = copier_.copy(at);
        continue;
      }
      builder_.set_loc(inst.loc);
      if (inst.op == Op::Store) {
        store(*place, inst, copier_[inst[1]]);
      } else if (inst.op == Op::Load) {
        copier_.bind(at, load(*place, inst));
      } else if (has_pointer(*place)) {
        copier_.bind(at, pointer_to(*place));
      }
      ++at;
    }
    return std::move(result_);
  }

 private:
  struct Place {
    Value root;
    ValueVector path;  // in the type that the code uses
    LaidOutType target;
    bool is_in_transposed = false;
  };

  Place part_of(Place place, Value index) const {
    const TypeId whole = place.target.type;
    const u32 member =
        module_.types[whole].is(TypeKind::Struct) ? static_cast<u32>(module_[index].bits) : 0;
    place.is_in_transposed = place.is_in_transposed || is_transposed(module_, place.target);
    place.path.push_back(index);
    place.target = {module_.types.part(whole, member),
                    module_.layouts.part(place.target.layout, member)};
    return place;
  }

  std::optional<Place> place_of(Value pointer) const {
    const Value root = ir::root_of(source_, pointer);
    const LaidOutType* contents = buffers_.contents.find(raw(module_.type_of(source_, root)));
    if (contents == nullptr) return std::nullopt;
    Place place{copier_[root], {}, *contents};
    for (const Value index : ir::path_of(source_, pointer)) place = part_of(place, copier_[index]);
    return place;
  }

  // Whether one pointer can access the place with the type that the code uses. Otherwise the place
  // is loaded and stored part by part.
  bool has_pointer(const Place& place) {
    return place.is_in_transposed ? module_.types[place.target.type].is(TypeKind::Scalar)
                                  : !stored_.differs(place.target);
  }

  Value pointer_to(const Place& place) {
    ValueVector path = place.path;
    if (place.is_in_transposed) std::swap(path[path.size() - 2], path.back());
    return builder_.access_chain(place.root, path);
  }

  Value load(const Place& place, const ir::Inst& inst) {
    ValueVector operands;
    if (has_pointer(place)) {
      operands.push_back(pointer_to(place));
      operands.append(inst.operands().subspan(1));
      return builder_.emit(Op::Load, place.target.type, operands, inst.flags);
    }
    for (u32 i = 0; i < module_.types[place.target.type].count; ++i)
      operands.push_back(load(part_of(place, module_.int32(i)), inst));
    return builder_.emit(Op::CompositeConstruct, place.target.type, operands);
  }

  void store(const Place& place, const ir::Inst& inst, Value value) {
    if (has_pointer(place)) {
      ValueVector operands{pointer_to(place), value};
      operands.append(inst.operands().subspan(2));
      builder_.emit(Op::Store, TypeId::Void, operands, inst.flags);
      return;
    }
    for (u32 i = 0; i < module_.types[place.target.type].count; ++i)
      store(part_of(place, module_.int32(i)), inst, builder_.extract(value, i));
  }

  ir::Module& module_;
  StoredTypes& stored_;
  const ChangedBuffers& buffers_;
  const ir::Function& source_;
  ir::Function result_;
  ir::Builder builder_;
  ir::Copier copier_;
};

void replace_buffer_variables(ir::Module& module, StoredTypes& stored, ChangedBuffers& buffers) {
  for (size_t i = 0, count = module.declarations.size(); i < count; ++i) {
    ir::Declaration& old = module.declarations[i];
    const TypeId pointer_id = module[old.value].type;
    const ir::Type pointer = module.types[pointer_id];
    const LaidOutType used{pointer.element, pointer.layout()};
    if (!pointer.is(TypeKind::Pointer) || !stored.differs(used)) continue;
    const LaidOutType contents = stored.of(used);
    ir::Declaration& made = module.add_variable(
        module.types.pointer(pointer.storage(), contents.type, contents.layout), old.name);
    const Value variable = made.value;
    made = old;
    made.value = variable;
    old.keep = false;
    old.decorations.clear();
    buffers.contents[raw(pointer_id)] = used;
    buffers.variables.resize(old.value.index() + 1);
    buffers.variables.back() = variable;
  }
  if (buffers.variables.empty()) return;
  for (ir::Resource& resource : module.interface->resources) {
    const u32 old = resource.variable.index();
    if (old < buffers.variables.size() && buffers.variables[old])
      resource.variable = buffers.variables[old];
  }
}

// A vk::BufferPointer's type cannot be replaced, because other types contain it. So its block is
// changed in place: the block is swapped with the stored struct, whose id then describes the
// original block.
void change_pointer_blocks(ir::Module& module, StoredTypes& stored, ChangedBuffers& buffers) {
  ir::Types& types = module.types;
  for (u32 id = 0, count = types.size(); id < count; ++id) {
    const ir::Type pointer = types[TypeId{id}];
    if (!pointer.is(TypeKind::Pointer) ||
        pointer.storage() != spv::StorageClass::PhysicalStorageBuffer ||
        !types[pointer.element].is(TypeKind::Struct) ||
        !types.struct_of(pointer.element).is_block ||
        !stored.differs({pointer.element, pointer.layout()}))
      continue;
    const LaidOutType spare = stored.of({pointer.element, pointer.layout()});
    std::swap(types.struct_of(pointer.element), types.struct_of(spare.type));
    std::swap(module.layouts[pointer.layout()], module.layouts[spare.layout]);
    buffers.contents[id] = spare;
    buffers.has_pointers = true;
  }
}

}  // namespace

bool store_matrices_as_arrays(ir::Module& module, ir::Builder::Settings settings) {
  StoredTypes stored(module);
  ChangedBuffers buffers;
  replace_buffer_variables(module, stored, buffers);
  change_pointer_blocks(module, stored, buffers);
  if (buffers.variables.empty() && !buffers.has_pointers) return false;
  for (const u32 index : analysis::callees_first(module)) {
    ir::Function& function = module.functions[index];
    function = MatrixAccessRewriter(module, stored, buffers, function, settings).run();
  }
  return true;
}

}  // namespace shale::legalize::vulkan
