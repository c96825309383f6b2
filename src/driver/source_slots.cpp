// OpenGL and Metal have no descriptor sets, an array takes a slot for each element outside Vulkan,
// and HLSL's t0 and u0 have one binding. So different resources can claim the same slot. A resource
// keeps its binding as its slot where it can, which holds slots still between permutations.
#include "driver/source_slots.h"

#include <algorithm>
#include <map>

#include "analysis/call_graph.h"
#include "ir/properties.h"

namespace shale::driver {
namespace {

enum class BoundKind : u8 {
  UniformBuffer,
  StorageBuffer,
  Texture,
  CombinedSampler,
  Sampler,
  Image,
  AccelerationStructure,
};

struct BoundResource {
  static constexpr u32 kUnbound = ~u32{0};

  bool is_buffer() const { return kind <= BoundKind::StorageBuffer; }

  ir::Declaration* variable;
  std::string_view name;
  BoundKind kind;
  char letter;  // of its register in HLSL
  u32 set = kUnbound, binding = kUnbound;
  u64 count = 1;  // for an array with no size, the largest
  bool is_used = false;
};

std::optional<BoundKind> bound_kind(const ir::Types& types, ir::Type pointer) {
  const ir::Type type = types[types.without_arrays(pointer.element)];
  switch (pointer.storage()) {
    case spv::StorageClass::Uniform:
    case spv::StorageClass::PushConstant: return BoundKind::UniformBuffer;
    case spv::StorageClass::StorageBuffer: return BoundKind::StorageBuffer;
    case spv::StorageClass::UniformConstant: break;
    default: return std::nullopt;
  }
  switch (type.kind) {
    case ir::TypeKind::Sampler: return BoundKind::Sampler;
    case ir::TypeKind::AccelerationStructure: return BoundKind::AccelerationStructure;
    case ir::TypeKind::SampledImage:
      return types[type.element].image().dim == spv::Dim::Buffer ? BoundKind::Texture
                                                                 : BoundKind::CombinedSampler;
    case ir::TypeKind::Image:
      return type.image().storage && type.image().dim != spv::Dim::SubpassData ? BoundKind::Image
                                                                               : BoundKind::Texture;
    default: return BoundKind::UniformBuffer;  // a loose uniform
  }
}

char register_letter(const ir::Module& module, const ir::Declaration& variable, BoundKind kind) {
  if (kind != BoundKind::StorageBuffer)
    return kind == BoundKind::UniformBuffer ? 'b'
           : kind == BoundKind::Sampler     ? 's'
           : kind == BoundKind::Image       ? 'u'
                                            : 't';
  const ir::TypeId block =
      module.types.without_arrays(module.types[module[variable.value].type].element);
  const bool is_read_only =
      std::ranges::all_of(module.types.struct_of(block).members, [&](const ir::Member& member) {
        const u32 memory = member.memory | variable.memory;
        return (memory & ir::memory::kReadOnly) != 0 && (memory & ir::memory::kAnyCoherent) == 0;
      });
  return is_read_only ? 't' : 'u';
}

// In the order of their sets, bindings and registers.
std::vector<BoundResource> bound_resources(ir::Module& module, const ir::EntryPoint& entry) {
  const std::vector<bool> used = analysis::globals_used_by(module, entry);
  std::vector<BoundResource> resources;
  for (ir::Declaration& variable : module.declarations) {
    const ir::Type pointer = module.types[module[variable.value].type];
    if (!module.is(variable.value, ir::GlobalKind::Variable) || !pointer.is(ir::TypeKind::Pointer))
      continue;
    const std::optional<BoundKind> kind = bound_kind(module.types, pointer);
    if (!kind) continue;
    BoundResource resource{&variable, variable.name, *kind,
                           register_letter(module, variable, *kind)};
    if (const ir::Decoration* binding = variable.find(spv::Decoration::Binding)) {
      const ir::Decoration* set = variable.find(spv::Decoration::DescriptorSet);
      resource.set = set != nullptr ? module.number_of(set->operands[0]) : 0;
      resource.binding = module.number_of(binding->operands[0]);
    }
    ir::TypeId element = pointer.element;
    for (ir::Type type; (type = module.types[element]).is_array(); element = type.element) {
      resource.count = std::min<u64>(
          resource.count * (type.is(ir::TypeKind::Array) ? type.count : UINT32_MAX), UINT32_MAX);
    }
    if (resource.name.empty() && module.types[element].is(ir::TypeKind::Struct))
      resource.name = module.types.struct_of(element).name;
    resource.is_used = used[variable.value.index()];
    resources.push_back(resource);
  }
  std::ranges::stable_sort(resources, {}, [](const BoundResource& each) {
    return std::tuple(each.set, each.binding, each.letter);
  });
  return resources;
}

class SlotTable {
 public:
  explicit SlotTable(u64 size = u64{1} << 33) : size_(size) {}

  bool is_free(u64 first, u64 count) const {
    const auto next = taken_.lower_bound(first + count);
    return first + count <= size_ && (next == taken_.begin() || std::prev(next)->second <= first);
  }
  u64 next_free(u64 first, u64 count) const {
    for (const auto& [start, end] : taken_) {
      if (start >= first + count) break;
      first = std::max(first, end);
    }
    return first;
  }
  void take(u64 first, u64 count) { taken_[first] = first + count; }

 private:
  u64 size_;
  std::map<u64, u64> taken_;  // from the first slot of a range to its end
};

// One slot number that a resource needs, in all of its tables.
struct SlotClaim {
  const BoundResource* resource;
  std::vector<SlotTable*> tables;
  spv::Decoration result = spv::Decoration::Binding;
  bool prefers_binding = true;
  const SlotClaim* aliased = nullptr;  // an earlier claim of the same memory
  std::optional<u32> slot = {};
};

class SlotAssigner {
 public:
  SlotAssigner(const opt::Context& context, const Request& options)
      : module_(context.module),
        diagnostics_(context.diagnostics),
        has_registers_(options.input.language == Language::Hlsl) {
    const auto named = std::ranges::find(module_.entry_points, options.input.glsl.entry_point,
                                         &ir::EntryPoint::name);
    resources_ = bound_resources(
        module_, named != module_.entry_points.end() ? *named : module_.entry_points[0]);
  }

  // Vulkan's GLSL keeps the bindings of the SPIR-V, so a clash of registers cannot be mended here.
  void check_for_vulkan() const {
    const BoundResource* last = nullptr;
    for (const BoundResource& each : resources_) {
      if (!has_registers_ || !each.is_used || each.binding == BoundResource::kUnbound) continue;
      const BoundResource* other = std::exchange(last, &each);
      if (other == nullptr || other->set != each.set || other->binding != each.binding ||
          other->letter == each.letter || other->name == each.name ||  // as the views of one heap
          (other->kind == BoundKind::Sampler && each.kind == BoundKind::Texture))
        continue;
      diagnostics_.fatal(each.variable->loc,
                         "'{}' and '{}' would both have binding {} of set {}; move one with "
                         "-fvk-{}-shift or vk::binding",
                         other->name, each.name, each.binding, each.set, each.letter);
    }
  }

  void assign_for_opengl() {
    std::map<BoundKind, SlotTable> tables;
    for (const BoundResource& each : resources_) {
      if (!is_written(each) || each.kind == BoundKind::Sampler) continue;
      claim({&each,
             {&tables[each.kind == BoundKind::CombinedSampler ? BoundKind::Texture : each.kind]}},
            each.is_buffer() || each.kind == BoundKind::Image);
    }
    settle_and_report("OpenGL");
  }

  void assign_for_direct3d() {
    std::map<std::pair<u32, char>, SlotTable> tables;
    for (const BoundResource& each : resources_) {
      if (!is_written(each)) continue;
      SlotClaim made{&each, {&tables[{each.set, each.letter}]}};
      if (each.kind == BoundKind::CombinedSampler) made.tables.push_back(&tables[{each.set, 's'}]);
      claim(std::move(made), false);
    }
    settle_and_report("Direct3D");
  }

  // Unused resources hold their slots too, unless the used ones would then not fit.
  void assign_for_metal() {
    std::erase_if(resources_, [](const BoundResource& each) { return each.count == UINT32_MAX; });
    if (try_for_metal() != nullptr) {
      std::erase_if(resources_, [](const BoundResource& each) { return !each.is_used; });
      if (const BoundResource* left_over = try_for_metal())
        diagnostics_.fatal(
            left_over->variable->loc,
            "Metal has no slot left for '{}'; it has {} for buffers, {} for textures "
            "and {} for samplers",
            left_over->name, kMetalBuffers, kMetalTextures, kMetalSamplers);
    }
    // SPIRV-Cross takes buffers with the same set and binding for one.
    for (const BoundResource& each : resources_) decorate(each, spv::Decoration::DescriptorSet, 0);
    for (const SlotClaim& each : claims_) decorate(*each.resource, each.result, *each.slot);
  }

 private:
  static constexpr u32 kMetalBuffers = 31, kMetalTextures = 128, kMetalSamplers = 16;
  static constexpr u32 kMetalBufferOfSizes = 25;  // where SPIRV-Cross reads the lengths of arrays

  static bool is_written(const BoundResource& resource) {
    return resource.binding != BoundResource::kUnbound &&
           (resource.is_used || resource.variable->keep);
  }

  // Gives a resource that does not fit, if there is one.
  const BoundResource* try_for_metal() {
    SlotTable buffers(kMetalBuffers), textures(kMetalTextures), samplers(kMetalSamplers);
    buffers.take(kMetalBufferOfSizes, 1);
    claims_.clear();
    for (const BoundResource& each : resources_) {
      const bool is_buffer = each.is_buffer() || each.kind == BoundKind::AccelerationStructure;
      claim({&each,
             {is_buffer                         ? &buffers
              : each.kind == BoundKind::Sampler ? &samplers
                                                : &textures}},
            each.is_buffer() && each.count == 1);
      if (each.kind == BoundKind::CombinedSampler)
        claim({&each, {&samplers}, spv::Decoration::DescriptorSet}, false);
    }
    const std::vector<bool> has_atomics = images_with_atomics();
    for (const BoundResource& each : resources_) {
      if (has_atomics[each.variable->value.index()])
        claim({&each, {&buffers}, spv::Decoration::DescriptorSet, false}, false);
    }
    return settle();
  }

  std::vector<bool> images_with_atomics() const {
    std::vector<bool> found(module_.global_count());
    for (const u32 index : analysis::callees_first(module_)) {
      const ir::Function& function = module_.functions[index];
      for (const ir::Inst& inst : function.insts) {
        if (inst.op != Op::ImageTexelPointer) continue;
        const ir::Value image = ir::root_of(function, inst[0]);
        if (image.is_global()) found[image.index()] = true;
      }
    }
    return found;
  }

  // Resources with one binding are views of the same memory, unless their registers differ.
  void claim(SlotClaim made, bool may_alias) {
    const BoundResource& resource = *made.resource;
    for (auto other = claims_.rbegin(); may_alias && other != claims_.rend(); ++other) {
      const BoundResource& earlier = *other->resource;
      if (resource.binding == BoundResource::kUnbound || earlier.set != resource.set ||
          earlier.binding != resource.binding)
        break;
      if (other->tables == made.tables && earlier.count == resource.count &&
          (!has_registers_ || earlier.letter == resource.letter))
        made.aliased = &*other;
    }
    claims_.push_back(std::move(made));
  }

  // First each claim that can have its binding gets it, then the others get the lowest free slots.
  // Gives a resource that does not fit, if there is one.
  const BoundResource* settle() {
    const auto try_at = [](SlotClaim& claim, u64 slot) {
      const u64 count = claim.resource->count;
      if (slot >= BoundResource::kUnbound || !std::ranges::all_of(claim.tables, [&](auto* table) {
            return table->is_free(slot, count);
          }))
        return;
      for (SlotTable* table : claim.tables) table->take(slot, count);
      claim.slot = static_cast<u32>(slot);
    };
    for (SlotClaim& each : claims_) {
      if (each.prefers_binding && each.aliased == nullptr) try_at(each, each.resource->binding);
    }
    for (SlotClaim& each : claims_) {
      if (each.aliased != nullptr) each.slot = each.aliased->slot;
      if (each.slot) continue;
      u64 slot = 0;
      for (u64 last = 1; std::exchange(last, slot) != slot;) {
        for (const SlotTable* table : each.tables)
          slot = table->next_free(slot, each.resource->count);
      }
      try_at(each, slot);
      if (!each.slot) return each.resource;
    }
    return nullptr;
  }

  void settle_and_report(std::string_view api) {
    if (const BoundResource* left_over = settle())
      diagnostics_.fatal(left_over->variable->loc,
                         "in {}, '{}' would share its slots with an array that has no size; give "
                         "that array a descriptor set of its own",
                         api, left_over->name);
    for (const SlotClaim& each : claims_) {
      const BoundResource& resource = *each.resource;
      if (each.slot == resource.binding) continue;
      decorate(resource, spv::Decoration::Binding, *each.slot);
      diagnostics_.warning(resource.variable->loc,
                           "in {}, another resource has slot {}, so '{}' gets slot {}", api,
                           resource.binding, resource.name, *each.slot);
    }
  }

  void decorate(const BoundResource& resource, spv::Decoration kind, u32 number) {
    std::vector<ir::Decoration>& decorations = resource.variable->decorations;
    std::erase_if(decorations, [&](const ir::Decoration& each) { return each.kind == kind; });
    decorations.push_back(module_.decoration(kind, number));
  }

  ir::Module& module_;
  Diagnostics& diagnostics_;
  bool has_registers_;
  std::vector<BoundResource> resources_;
  std::deque<SlotClaim> claims_;
};

}  // namespace

void assign_source_slots(const opt::Context& context, const Request& options,
                         const std::optional<GlslForm>& form) {
  SlotAssigner assigner(context, options);
  if (options.output.emission.kind == SourceKind::Msl) return assigner.assign_for_metal();
  if (options.output.emission.kind == SourceKind::Hlsl) return assigner.assign_for_direct3d();
  if (form->target == glsl::Target::Vulkan) return assigner.check_for_vulkan();
  // Earlier versions state no bindings, and OpenGL's own shaders mean theirs.
  if (!form->is_from_opengl && form->version.is_at_least(130, 310)) assigner.assign_for_opengl();
}

}  // namespace shale::driver
