#include "reflect/hlsl_facts.h"

#include "base/text.h"

namespace shale::reflect {
namespace {

using ir::ResourceKind;
using ir::SourceTypeId;

HlslType hlsl_type_of(const ir::Interface& source, SourceTypeId id) {
  const ir::SourceType& leaf = source[source.without_arrays(id)];
  return {source.spelling_of(id), std::string(leaf.name), leaf.kind, leaf.rows,
          leaf.columns,           leaf.row_major};
}

// Walks a source struct and its described type side by side. Their members match one to one.
void add_member_types(const ir::Interface& source, SourceTypeId id, const Type& described,
                      TypeTable& types) {
  const std::vector<ir::SourceMember>& declared = source[source.without_arrays(id)].members;
  std::vector<Member>& members = types.writable(&described.without_arrays()).members;
  if (members.empty() || members.size() != declared.size() || members[0].hlsl) return;
  for (size_t i = 0; i < members.size(); ++i) {
    members[i].hlsl = hlsl_type_of(source, declared[i].type);
    add_member_types(source, declared[i].type, *members[i].type, types);
  }
}

bool is_structured(ResourceKind kind) {
  return kind == ResourceKind::StructuredBuffer || kind == ResourceKind::AppendBuffer ||
         kind == ResourceKind::ConsumeBuffer;
}

std::string spelling_of(const ir::Interface& source, const ir::Resource& resource) {
  if (resource.element == SourceTypeId::None || resource.kind == ResourceKind::CBuffer ||
      resource.kind == ResourceKind::TBuffer || resource.kind == ResourceKind::ByteAddressBuffer)
    return std::string(resource.type_name);
  if (resource.type_name.empty()) return source.spelling_of(resource.element);
  return formatted("{}<{}{}{}>", resource.type_name,
                   resource.normalization == ir::Normalization::Unorm   ? "unorm "
                   : resource.normalization == ir::Normalization::Snorm ? "snorm "
                                                                        : "",
                   source.spelling_of(resource.element),
                   resource.sample_count != 0 ? formatted(", {}", resource.sample_count) : "");
}

HlslResource hlsl_resource_of(const ir::Interface& source, const ir::Resource& resource) {
  HlslResource result;
  result.spelling = spelling_of(source, resource);
  result.kind = resource.kind;
  result.is_heap = resource.is_heap();
  const bool takes_register =
      resource.kind != ResourceKind::PushConstants && resource.kind != ResourceKind::ShaderRecord;
  if (takes_register) result.register_class = resource.register_class;
  if (const std::optional<target::Register>& stated = resource.stated_register) {
    if (stated->letter != 0) result.register_number = stated->number;
    result.space = stated->space.value_or(0);
  }
  if (resource.element != SourceTypeId::None && resource.kind != ResourceKind::CBuffer &&
      resource.kind != ResourceKind::TBuffer && resource.kind != ResourceKind::ByteAddressBuffer)
    result.element = hlsl_type_of(source, resource.element);
  return result;
}

}  // namespace

void add_hlsl_resources(const ir::Interface& source, TypeTable& types, VariableList& variables) {
  for (const ir::Resource& resource : source.resources) {
    Variable* variable = variables.find(resource.variable);
    const HlslResource facts = hlsl_resource_of(source, resource);
    if (Variable* alias = variables.find(resource.wide_alias)) {
      alias->hlsl = facts;
      if (variable != nullptr) alias->owner_id = variable->spirv_id;
    }
    if (variable == nullptr) continue;
    variable->hlsl = facts;
    if (Variable* counter = variables.find(resource.counter)) {
      variable->counter_id = counter->spirv_id;
      counter->owner_id = variable->spirv_id;
    }
    const Type& block = variable->type->without_arrays();
    if (is_structured(resource.kind)) {
      // The block's only member is the array of elements.
      Member& elements = types.writable(&block).members.at(0);
      elements.hlsl = facts.element;
      elements.hlsl->spelling += "[]";
      add_member_types(source, resource.element, *elements.type, types);
    } else {
      add_member_types(source, resource.element, block, types);
    }
  }
}

void add_hlsl_semantics(const ir::Interface& source, const ir::EntryInterface& entry,
                        VariableList& variables) {
  for (const std::vector<ir::StageVariable>* side : {&entry.inputs, &entry.outputs}) {
    for (const ir::StageVariable& each : *side) {
      Variable* variable = variables.find(each.variable);
      if (variable == nullptr) continue;
      variable->semantics.push_back({std::string(each.semantic.name), each.semantic.index,
                                     each.system_value != ir::SystemValue::None,
                                     std::string(each.name), hlsl_type_of(source, each.type)});
    }
  }
}

}  // namespace shale::reflect
