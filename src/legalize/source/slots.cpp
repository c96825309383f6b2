// Different resources can want the same slot: OpenGL and Metal have no descriptor sets, outside
// Vulkan an array takes a slot for each element, and HLSL's t0 and u0 both have binding 0. A
// resource keeps its binding as its slot where it can, so that slots stay the same between
// permutations of a shader. For example, in OpenGL:
//
//   sampler2D a[2]   set 0, binding 0   keeps slots 0 and 1
//   sampler2D b      set 0, binding 1   moves to slot 3, the lowest free one
//   sampler2D c      set 1, binding 2   keeps slot 2
#include "legalize/source/slots.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/call_graph.h"
#include "ir/properties.h"

namespace shale::legalize::source {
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
  char letter;  // of the register that it gets in HLSL: b, s, t or u
  u32 set = kUnbound, binding = kUnbound;
  u64 count = 1;  // UINT32_MAX for an array with no size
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

Setting shift_of(char letter) {
  return letter == 'b'   ? Setting::ShiftB
         : letter == 's' ? Setting::ShiftS
         : letter == 't' ? Setting::ShiftT
                         : Setting::ShiftU;
}

// Returns the module's resources, sorted by set, binding and register letter.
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

// The slots that are taken in one slot namespace, such as Metal's textures.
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

// A resource's request for a slot number, which must be free in each of `tables`.
struct SlotClaim {
  const BoundResource* resource;
  std::vector<SlotTable*> tables;
  spv::Decoration result = spv::Decoration::Binding;  // the decoration that receives the slot
  bool prefers_binding = true;
  const SlotClaim* aliased = nullptr;  // an earlier claim for the same memory, whose slot it shares
  std::optional<u32> slot = {};
};

class SlotAssigner {
 public:
  SlotAssigner(const opt::Context& context, const Settings& settings)
      : module_(context.module),
        diagnostics_(context.diagnostics),
        has_registers_(settings.is_from_hlsl),
        resources_(bound_resources(module_, module_.entry_points[settings.entry_point])) {}

  // Vulkan's GLSL keeps the bindings of the SPIR-V, so two HLSL registers with the same binding are
  // an error. A texture and its sampler may share a binding, and so may the views of one heap,
  // which have the same name.
  void check_for_vulkan() const {
    const BoundResource* last = nullptr;
    for (const BoundResource& each : resources_) {
      if (!has_registers_ || !each.is_used || each.binding == BoundResource::kUnbound) continue;
      const BoundResource* other = std::exchange(last, &each);
      if (other == nullptr || other->set != each.set || other->binding != each.binding ||
          other->letter == each.letter || other->name == each.name ||
          (other->kind == BoundKind::Sampler && each.kind == BoundKind::Texture))
        continue;
      diagnostics_.fatal({each.variable->loc, DiagnosticId::Target},
                         "'{}' and '{}' would both have binding {} of set {}; move one with "
                         "{} or vk::binding",
                         other->name, each.name, each.binding, each.set,
                         diagnostics_.flag_for(shift_of(each.letter)));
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
            {left_over->variable->loc, DiagnosticId::Target},
            "Metal has no slot left for '{}'; it has {} for buffers, {} for textures "
            "and {} for samplers",
            left_over->name, kMetalBuffers, kMetalTextures, kMetalSamplers);
    }
    // SPIRV-Cross treats buffers as aliases if both their sets and their bindings are equal.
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

  // Returns a resource that does not fit, or null if all do.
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

  // With `may_alias`, resources that have the same set and binding are views of the same memory,
  // unless they come from different classes of HLSL register.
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

  // First each claim gets its binding as its slot, if that is free. Then the remaining claims get
  // the lowest free slots. Returns a resource that does not fit, or null if all do.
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
      diagnostics_.fatal({left_over->variable->loc, DiagnosticId::Target},
                         "in {}, '{}' would share its slots with an array that has no size; give "
                         "that array a descriptor set of its own",
                         api, left_over->name);
    for (const SlotClaim& each : claims_) {
      const BoundResource& resource = *each.resource;
      if (each.slot == resource.binding) continue;
      decorate(resource, spv::Decoration::Binding, *each.slot);
      diagnostics_.warning({resource.variable->loc, DiagnosticId::Target},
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
  bool has_registers_;  // the input is HLSL
  std::vector<BoundResource> resources_;
  std::deque<SlotClaim> claims_;
};

}  // namespace

void assign_slots(const opt::Context& context, const Settings& settings) {
  SlotAssigner assigner(context, settings);
  switch (settings.target.language) {
    case target::SourceLanguage::Msl: return assigner.assign_for_metal();
    case target::SourceLanguage::Hlsl: return assigner.assign_for_direct3d();
    case target::SourceLanguage::VulkanGlsl: return assigner.check_for_vulkan();
    default:
      // A shader written for OpenGL has OpenGL's bindings already, and old GLSL has no bindings.
      if (!settings.is_from_opengl && !settings.target.is_glsl_before(130, 310))
        assigner.assign_for_opengl();
  }
}

void drop_assigned_numbers(ir::Module& module, const Settings& settings) {
  const target::SourceTarget target = settings.target;
  // In these versions an application cannot bind a colour output by name, so its location stays.
  const bool numbers_colours =
      module.entry_points[settings.entry_point].model == spv::ExecutionModel::Fragment &&
      (target.is_es || target.glsl_version < 130);
  for (ir::Declaration& variable : module.declarations) {
    const ir::Type pointer = module.types[module[variable.value].type];
    const bool is_colour = pointer.is(ir::TypeKind::Pointer) &&
                           pointer.storage() == spv::StorageClass::Output && numbers_colours;
    std::erase_if(variable.decorations, [&](const ir::Decoration& each) {
      return each.kind == spv::Decoration::Binding ? variable.binding_assigned
                                                   : each.kind == spv::Decoration::Location &&
                                                         variable.location_assigned && !is_colour;
    });
  }
}

}  // namespace shale::legalize::source
