#include "front/glsl/interface/resources.h"

#include <memory>
#include <utility>

#include "front/glsl/check/declarations.h"
#include "ir/interface.h"

namespace shale::glsl {
namespace {

bool takes_binding(const TypeTable& types, const Variable& variable) {
  const Qualifiers& qualifiers = variable.qualifiers;
  constexpr KeySet kUnbound = keys(Key::DescriptorHeap, Key::PushConstant, Key::ShaderRecord);
  return (qualifiers.storage == Storage::Uniform || qualifiers.storage == Storage::Buffer) &&
         is_resource(types, variable) && !variable.is_split &&
         (qualifiers.layout->present & kUnbound) == 0;
}

ir::ResourceKind resource_kind(const ir::Types& types, const Variable& variable) {
  using enum ir::ResourceKind;
  if (variable.is_block)
    return variable.qualifiers.storage == Storage::Buffer ? StructuredBuffer : CBuffer;
  const TypeId id = types.without_arrays(variable.type);
  if (id == TypeId::AccelerationStructure) return AccelerationStructure;
  if (types[id].is(TypeKind::Sampler)) return id == TypeId::Sampler ? Sampler : ComparisonSampler;
  const Type image = types[id].is(TypeKind::SampledImage) ? types[types[id].element] : types[id];
  if (!image.is(TypeKind::Image)) return Texture;
  return image.image().dim == spv::Dim::SubpassData ? SubpassInput
         : image.image().dim == spv::Dim::Buffer    ? TypedBuffer
                                                    : Texture;
}

}  // namespace

std::vector<CheckedResource> list_resources(const TypeTable& types, const ShaderInterface& shader,
                                            Linker& linker) {
  std::vector<CheckedResource> resources;
  const Variable* default_block = nullptr;
  for (const Variable* variable : shader.globals()) {
    const Variable* block = variable->enclosing_block;
    if (default_block == nullptr && block != nullptr &&
        block->qualifiers.storage == Storage::Uniform) {
      default_block = block;
      resources.push_back({block, linker.link_resource(*block)});
    }
    if (variable != default_block && takes_binding(types, *variable))
      resources.push_back({variable, linker.link_resource(*variable)});
  }
  return resources;
}

void record_resources(const CheckedShader& shader, const lower::Result& lowered,
                      ir::Module& module) {
  // Lowering sees the uniforms as the source declares them, and not their split parts or the blocks
  // that they were moved into.
  const auto is_named = [&](const Variable& variable) {
    return lowered.uses(variable.split_from != nullptr ? *variable.split_from : variable);
  };
  FlatMap<bool> used_blocks;
  for (const Variable* global : shader.globals) {
    if (global->enclosing_block != nullptr && is_named(*global))
      used_blocks[lower::key_of(global->enclosing_block)] = true;
  }

  module.interface = std::make_shared<ir::Interface>(ir::Interface::Language::Glsl);
  module.interface->resources.reserve(shader.resources.size());
  for (const CheckedResource& each : shader.resources) {
    const Variable& variable = *each.variable;
    const LayoutSet& layout = *variable.qualifiers.layout;
    ir::Resource& resource = module.interface->resources.emplace_back();
    resource.name = variable.is_block && variable.name.empty()
                        ? module.types.struct_of(variable.type).name
                        : variable.name;
    resource.loc = variable.loc;
    resource.kind = resource_kind(module.types, variable);
    if (resource.name == kDefaultBlockName) resource.origin = ir::Resource::Origin::Globals;
    // Of all resources, only counters and the buffers that hold them have an offset.
    if (layout.has(Key::Offset)) resource.type_name = "atomic_uint";
    if (layout.has(Key::Binding)) resource.vk.binding = layout[Key::Binding];
    if (layout.has(Key::Set)) resource.vk.set = layout[Key::Set];
    resource.variable = variable.value;
    resource.is_reached =
        is_named(variable) || used_blocks.find(lower::key_of(&variable)) != nullptr;
  }
}

}  // namespace shale::glsl
