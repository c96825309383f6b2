#include "front/hlsl/interface/resource_variables.h"

#include <algorithm>
#include <utility>

namespace shale::hlsl {

// `pointer` is the pointer type of one element.
ir::Declaration& ResourceVariables::add_variable(const DeclaredResource& resource,
                                                 ir::TypeId pointer, std::string_view name) {
  if (resource.is_array) {
    const ir::Type one = module_.types[pointer];
    ir::Layout elements;
    elements.element = one.layout();
    pointer = module_.types.pointer(
        one.storage(),
        resource.length == 0 ? module_.types.runtime_array(one.element)
                             : module_.array_type(one.element, resource.length),
        one.layout() == ir::LayoutId::None ? one.layout()
                                           : module_.layouts.add(std::move(elements)));
  }
  ir::Declaration& variable = module_.add_variable(pointer, name);
  if (resource.is_coherent) variable.memory |= ir::memory::kCoherent;
  return variable;
}

// Declares the resource's own variable, or its 64-bit alias.
Value ResourceVariables::add_contents(ResourceId id, ir::TypeId pointer) {
  const DeclaredResource& resource = table_.all[raw(id)];
  const ir::Resource& record = records_[raw(id)];
  if (record.register_class == 0) return module_.add_variable(pointer, record.name).value;
  ir::Declaration& variable = add_variable(resource, pointer, record.name);
  if (record.is_rasterizer_ordered) variable.memory |= ir::memory::kCoherent;
  if (record.kind == ir::ResourceKind::TBuffer || record.kind == ir::ResourceKind::TextureBuffer)
    variable.memory |= ir::memory::kReadOnly;
  if (resource.type != nullptr && resource.type->is(ObjectKind::Image) &&
      is_min_precision(resource.type->element->base))
    variable.decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
  variable.decorations.insert(variable.decorations.end(), resource.decorations.begin(),
                              resource.decorations.end());
  return variable.value;
}

void ResourceVariables::declare_new() {
  for (; declared_ < table_.all.size(); ++declared_) {
    const ResourceId id{declared_};
    ir::Resource& record = records_[declared_];
    record.variable = add_contents(id, table_.all[declared_].pointer);
    if (!record.is_heap() && (record.kind == ir::ResourceKind::AppendBuffer ||
                              record.kind == ir::ResourceKind::ConsumeBuffer))
      counter_of(id);
  }
}

Value ResourceVariables::use(ResourceId id) {
  records_[raw(id)].is_reached = true;
  return records_[raw(id)].variable;
}

Value ResourceVariables::variable_of_block(const tree::Variable& global) const {
  return records_[raw(*table_.blocks.find(lower::key_of(&global)))].variable;
}

Value ResourceVariables::counter_of(ResourceId id) {
  ir::Resource& record = records_[raw(id)];
  if (!record.counter)
    record.counter = add_variable(table_.all[raw(id)], exprs_.resources.counter_pointer(),
                                  exprs_.keep(formatted("counter.var.{}", record.name)))
                         .value;
  return record.counter;
}

Value ResourceVariables::companion_of(ResourceId id) {
  ir::Resource& record = records_[raw(id)];
  const Type* type = table_.all[raw(id)].type;
  if (record.register_class != 'u') return record.variable;
  if (type->is(ObjectKind::Structured)) return counter_of(id);
  if (!table_.has_wide_atomics || !type->is(ObjectKind::Bytes)) return record.variable;
  if (!record.wide_alias)
    record.wide_alias = add_contents(id, exprs_.resources.wide_alias_pointer());
  return record.wide_alias;
}

// Coherence is a property of the IR variable. So a resource that is used as a value becomes
// coherent if any parameter, result, field or variable of its type is `globallycoherent`.
void ResourceVariables::note_passed(ResourceId id) {
  const ir::Resource& record = records_[raw(id)];
  if (record.register_class != 'u' ||
      std::ranges::count(table_.coherent_types, table_.all[raw(id)].type->plain) == 0)
    return;
  for (const Value variable : {record.variable, record.wide_alias}) {
    if (variable) module_.declaration_of(variable).memory |= ir::memory::kCoherent;
  }
}

}  // namespace shale::hlsl
