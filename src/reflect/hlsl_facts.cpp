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

// Sets the HLSL type of the only member of a block that shale generated around a value of type
// `id`, or around an array of such values.
void add_only_member_type(const ir::Interface& source, SourceTypeId id, std::string_view suffix,
                          const Type& block, TypeTable& types) {
  Member& member = types.writable(&block).members.at(0);
  member.hlsl = hlsl_type_of(source, id);
  member.hlsl->spelling += suffix;
  add_member_types(source, id, *member.type, types);
}

bool is_structured(ResourceKind kind) {
  return kind == ResourceKind::StructuredBuffer || kind == ResourceKind::AppendBuffer ||
         kind == ResourceKind::ConsumeBuffer;
}

// Whether the source names the type of its contents, as in Texture2D<float4>.
bool names_element(const ir::Resource& resource) {
  return resource.element != SourceTypeId::None && resource.kind != ResourceKind::CBuffer &&
         resource.kind != ResourceKind::TBuffer && resource.kind != ResourceKind::ByteAddressBuffer;
}

std::string spelling_of(const ir::Interface& source, const ir::Resource& resource) {
  if (!names_element(resource)) return std::string(resource.type_name);
  if (resource.type_name.empty()) return source.spelling_of(resource.element);
  return formatted("{}<{}{}{}>", resource.type_name,
                   resource.normalization == ir::Normalization::Unorm   ? "unorm "
                   : resource.normalization == ir::Normalization::Snorm ? "snorm "
                                                                        : "",
                   source.spelling_of(resource.element),
                   resource.sample_count != 0 ? formatted(", {}", resource.sample_count) : "");
}

// Gives each resource its register, in declaration order. The parts of a struct or of a flattened
// array share one stated register. Parts of that register's class take consecutive numbers from it,
// and the other parts get none.
class Registers {
 public:
  std::optional<u32> next(const ir::Resource& resource) {
    if (resource.part != ir::Resource::Part::Later) taken_ = 0;
    const std::optional<target::Register>& stated = resource.stated_register;
    if (!stated || stated->letter != resource.register_class) return std::nullopt;
    u32 count = 1;
    for (const u32 length : resource.dimensions) count *= length;
    return stated->number + std::exchange(taken_, taken_ + count);
  }

 private:
  u32 taken_ = 0;  // registers taken by earlier parts of the current declaration
};

HlslResource hlsl_resource_of(const ir::Interface& source, const ir::Resource& resource,
                              Registers& registers) {
  HlslResource result;
  result.spelling = spelling_of(source, resource);
  result.kind = resource.kind;
  result.is_heap = resource.is_heap();
  const bool takes_register =
      resource.kind != ResourceKind::PushConstants && resource.kind != ResourceKind::ShaderRecord;
  if (takes_register) result.register_class = resource.register_class;
  if (takes_register) result.register_number = registers.next(resource);
  if (resource.stated_register) result.space = resource.stated_register->space.value_or(0);
  if (names_element(resource)) result.element = hlsl_type_of(source, resource.element);
  return result;
}

}  // namespace

void add_hlsl_resources(const ir::Interface& source, TypeTable& types, VariableList& variables) {
  Registers registers;
  for (const ir::Resource& resource : source.resources) {
    Variable* variable = variables.find(resource.variable);
    const HlslResource facts = hlsl_resource_of(source, resource, registers);
    if (Variable* alias = variables.find(resource.wide_alias)) alias->hlsl = facts;
    if (variable == nullptr) continue;
    variable->hlsl = facts;
    if (const Variable* counter = variables.find(resource.counter))
      variable->counter_id = counter->spirv_id;
    for (const ir::Value companion : {resource.counter, resource.wide_alias}) {
      if (Variable* owned = variables.find(companion))
        owned->owner = std::make_shared<Variable>(*variable);
    }
    const Type& block = variable->type->without_arrays();
    is_structured(resource.kind)
        ? add_only_member_type(source, resource.element, "[]", block, types)
        : add_member_types(source, resource.element, block, types);
  }
  // The targets of vk::BufferPointer.
  for (const ir::BufferContents& buffer : source.buffers) {
    if (buffer.form == ir::BufferContents::Form::Single && buffer.type != SourceTypeId::None)
      add_only_member_type(source, buffer.type, "", types.of(buffer.block, buffer.layout), types);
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
