#include "legalize/vulkan/interface.h"

#include <algorithm>
#include <optional>
#include <string>

#include "ir/buffer_placement.h"
#include "legalize/vulkan/bindings.h"
#include "legalize/vulkan/built_ins.h"
#include "legalize/vulkan/stage_variables.h"

namespace shale::legalize::vulkan {
namespace {

ir::BufferRules buffer_rules_for(target::LayoutChoice choice) {
  using enum ir::LayoutRule;
  switch (choice) {
    case target::LayoutChoice::Vulkan: return {Relaxed140, Relaxed430, Relaxed430};
    case target::LayoutChoice::OpenGl: return {Std140, Std430, Std430};
    case target::LayoutChoice::Scalar: return {PaddedScalar, PaddedScalar, PaddedScalar};
    case target::LayoutChoice::Direct3d: break;
  }
  return {Direct3dConstants, Direct3dConstants, Direct3dPacked};
}

// The text of the UserTypeGOOGLE decoration, such as "texture2dms:<float4,8>".
std::string user_type_of(const ir::Interface& interface, const ir::Resource& resource) {
  std::string text = lower_case(resource.type_name);
  if (resource.element == ir::SourceTypeId::None || resource.kind == ir::ResourceKind::CBuffer ||
      resource.kind == ir::ResourceKind::TBuffer)
    return text;
  text += formatted(":<{}", interface.spelling_of(resource.element));
  if (resource.sample_count != 0) text += formatted(",{}", resource.sample_count);
  return text + '>';
}

// Adds all the decorations of a resource's variables except their sets and bindings.
void decorate_resource(ir::Module& module, const target::VulkanSettings& settings,
                       const ir::Resource& resource) {
  using spv::Decoration;
  for (const ir::Value each : {resource.variable, resource.wide_alias}) {
    if (!each) continue;
    ir::Declaration& variable = module.declaration_of(each);
    variable.keep = settings.keeps_bindings && !(resource.is_heap() && each == resource.variable);
    // In Direct3D a barrier orders the accesses to every writable resource.
    if (module.vulkan_memory_model && resource.register_class == 'u')
      variable.memory |= ir::memory::kNonPrivate;
    std::vector<ir::Decoration>& decorations = variable.decorations;
    if (const std::optional<u32> index = resource.vk.input_attachment_index)
      decorations.insert(decorations.begin(),
                         module.decoration(Decoration::InputAttachmentIndex, *index));
    if (settings.reflects) {
      const ir::Value text = module.string(user_type_of(*module.interface, resource));
      decorations.push_back({Decoration::UserTypeGOOGLE, module.keep({text})});
    }
    if (resource.wide_alias) decorations.push_back({Decoration::Aliased, {}});
  }
  if (!resource.counter) return;
  module.declaration_of(resource.counter).keep = settings.keeps_bindings;
  if (settings.reflects)
    module.declaration_of(resource.variable)
        .decorations.push_back({Decoration::CounterBuffer, module.keep({resource.counter})});
}

Stage stage_of_entry(const ir::EntryPoint& entry) {
  return static_cast<Stage>(std::ranges::find(kStages, entry.model, &StageInfo::model) - kStages);
}

}  // namespace

void assign_interface(ir::Module& module, const target::VulkanSettings& settings,
                      Diagnostics& diagnostics) {
  ir::Interface& interface = *module.interface;
  ir::place_buffers(module, buffer_rules_for(settings.layout), diagnostics);

  const BuiltInVariables from_intrinsics = find_built_in_variables(module);
  for (size_t i = 0; i < module.entry_points.size(); ++i) {
    const EntryToLegalize entry{module, settings, module.entry_points[i], interface.entry_points[i],
                                stage_of_entry(module.entry_points[i])};
    replace_system_values(entry, from_intrinsics, diagnostics);
    decorate_stage_variables(entry, diagnostics);
  }
  for (const ir::EntryPoint& entry : module.entry_points)
    qualify_built_in_inputs(module, entry, stage_of_entry(entry));

  for (const ir::Resource& resource : interface.resources) {
    if (resource.register_class != 0) decorate_resource(module, settings, resource);
  }
  std::optional<Stage> only_stage;
  if (module.entry_points.size() == 1) only_stage = stage_of_entry(module.entry_points[0]);
  assign_register_bindings(module, settings, only_stage, diagnostics);
}

}  // namespace shale::legalize::vulkan
