#include "legalize/vulkan/glsl_bindings.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ir/interface.h"

namespace shale::legalize::vulkan {
namespace {

class GlslBindingAssigner {
 public:
  GlslBindingAssigner(ir::Module& module, const target::VulkanGlslSettings& settings,
                      const GlslBindingRules& rules, Diagnostics& diagnostics)
      : module_(module),
        resources_(module.interface->resources),
        settings_(settings),
        rules_(rules),
        diagnostics_(diagnostics),
        bindings_(resources_.size()) {}

  std::vector<u32> assign() {
    std::vector<u32> unbound(resources_.size());
    std::iota(unbound.begin(), unbound.end(), 0U);
    const auto default_block =
        std::ranges::find(resources_, ir::Resource::Origin::Globals, &ir::Resource::origin);
    if (default_block != resources_.end() && !settings_.binds_default_block_in_order) {
      const auto moved = unbound.begin() + (default_block - resources_.begin());
      std::rotate(moved, moved + 1, unbound.end());
    }
    std::erase_if(unbound, [&](u32 index) { return take_stated(index); });
    if (!rules_.earlier_bindings.empty())
      std::erase_if(unbound, [&](u32 index) { return follow_earlier_stage(index); });
    for (const u32 binding : rules_.taken_by_earlier_stages)
      taken_[pair_key(0, binding)] |= kOtherStage;
    for (const bool is_used : {true, false}) {
      for (const u32 index : unbound) {
        if (resources_[index].is_reached == is_used) take_free(index);
      }
    }
    return std::move(bindings_);
  }

 private:
  using Class = target::BindingClass;
  // Further bits of `taken_`, above those of the classes.
  static constexpr u32 kCounters = 2 << raw(Class::Other), kOtherStage = kCounters << 1;

  ir::Type pointer_type(const ir::Resource& resource) const {
    return module_.types[module_[resource.variable].type];
  }

  Class class_of(const ir::Resource& resource) const {
    const ir::Type pointer = pointer_type(resource);
    if (pointer.storage() == spv::StorageClass::StorageBuffer) return Class::StorageBuffer;
    if (pointer.storage() == spv::StorageClass::Uniform) return Class::UniformBuffer;
    if (pointer.storage() == spv::StorageClass::AtomicCounter) return Class::Image;
    const ir::Type type = module_.types[module_.types.without_arrays(pointer.element)];
    switch (type.kind) {
      case ir::TypeKind::Sampler: return Class::Sampler;
      case ir::TypeKind::SampledImage: return Class::CombinedSampler;
      case ir::TypeKind::AccelerationStructure: return Class::AccelerationStructure;
      case ir::TypeKind::Image:
        return type.image().storage && type.image().dim != spv::Dim::SubpassData ? Class::Image
                                                                                 : Class::Texture;
      default: return Class::Other;
    }
  }

  u32 set_of(const ir::Resource& resource) const {
    return resource.vk.set.value_or(settings_.default_set);
  }

  u32 base_of(const ir::Resource& resource) const {
    const u16 memory = module_.declaration_of(resource.variable).memory;
    return settings_.bases.of(class_of(resource), (memory & ir::memory::kReadOnly) == 0,
                              rules_.stage, set_of(resource));
  }

  // OpenGL has a separate range of bindings for each kind of resource. Gives a bit for the
  // resource's range.
  u32 range_of(const ir::Resource& resource) const {
    if (resource.type_name == "atomic_uint") return kCounters;
    const Class kind = class_of(resource);
    return 1U << raw(kind >= Class::CombinedSampler ? Class::Texture : kind);
  }

  u32 binding_count(const ir::Resource& resource) const {
    u32 count = 1;
    for (ir::Type type = module_.types[pointer_type(resource).element];
         rules_.binds_each_element && type.is(ir::TypeKind::Array);
         type = module_.types[type.element])
      count = static_cast<u32>(std::min<u64>(u64{count} * type.count, 1 << 16));
    return count;
  }

  bool take_stated(u32 index) {
    const ir::Resource& resource = resources_[index];
    if (!resource.vk.binding) return false;
    const u32 binding = base_of(resource) + *resource.vk.binding;
    const bool clashes = (taken_[pair_key(set_of(resource), binding)] & ~range_of(resource)) != 0;
    if (clashes && rules_.is_written_for_opengl && rules_.resolves_clashes) return false;
    take(index, binding, false);
    return true;
  }

  bool follow_earlier_stage(u32 index) {
    const std::optional<u32> binding = rules_.earlier_bindings[index];
    if (!binding || taken_[pair_key(0, *binding)] != 0) return false;
    take(index, *binding, true);
    return true;
  }

  void take_free(u32 index) {
    const ir::Resource& resource = resources_[index];
    const u32 set = set_of(resource), base = base_of(resource), count = binding_count(resource);
    u32 binding = base + next_free_[pair_key(set, base)];
    for (u32 at = binding; at < binding + count; ++at) {
      if (taken_[pair_key(set, at)] != 0) binding = at + 1;
    }
    next_free_[pair_key(set, base)] = binding - base;
    if (resource.vk.binding && resource.is_reached)
      diagnostics_.warning(
          {resource.loc, DiagnosticId::Interface},
          "in Vulkan all kinds of resources share one range of bindings, so binding {} becomes {}",
          *resource.vk.binding, binding);
    take(index, binding, true);
  }

  void take(u32 index, u32 binding, bool is_assigned) {
    const ir::Resource& resource = resources_[index];
    const u32 set = set_of(resource), count = binding_count(resource), range = range_of(resource);
    for (u32 i = 0; i < count; ++i) taken_[pair_key(set, binding + i)] |= range;
    bindings_[index] = binding;
    ir::Declaration& declaration = module_.declaration_of(resource.variable);
    const bool is_combined_away =
        settings_.combine_samplers && !resource.is_reached && class_of(resource) == Class::Sampler;
    declaration.keep =
        !is_combined_away &&
        (rules_.keeps_unused || (!rules_.is_optimized && (!is_assigned || resource.is_reached)));
    declaration.binding_assigned = is_assigned;
    if (rules_.has_descriptor_sets)
      declaration.decorations.push_back(module_.decoration(spv::Decoration::DescriptorSet, set));
    declaration.decorations.push_back(module_.decoration(spv::Decoration::Binding, binding));
  }

  ir::Module& module_;
  const std::vector<ir::Resource>& resources_;
  const target::VulkanGlslSettings& settings_;
  const GlslBindingRules& rules_;
  Diagnostics& diagnostics_;
  std::vector<u32> bindings_;  // by resource
  FlatMap<u32> taken_;         // by set and binding: a bit for each range that uses it
  FlatMap<u32> next_free_;     // by set and base
};

}  // namespace

std::vector<u32> assign_glsl_bindings(ir::Module& module,
                                      const target::VulkanGlslSettings& settings,
                                      const GlslBindingRules& rules, Diagnostics& diagnostics) {
  return GlslBindingAssigner(module, settings, rules, diagnostics).assign();
}

}  // namespace shale::legalize::vulkan
