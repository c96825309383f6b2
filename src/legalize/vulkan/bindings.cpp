// Assigns bindings by DXC's rules, in three passes: first the resources that a setting or a vk::
// attribute binds, then those with a register, and then the rest, which take the lowest free
// bindings:
//
//   Texture2D a;                        // binding 2: 0 and 1 are taken
//   Texture2D b : register(t0);         // binding 0
//   [[vk::binding(1)]] SamplerState s;  // binding 1
//
// Each descriptor heap that is used then takes one more binding in set 0.
#include "legalize/vulkan/bindings.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/interface.h"

namespace shale::legalize::vulkan {
namespace {

using target::Binding;
using target::BindingClass;

// Something that takes a binding: a resource, or its counter.
struct Bindable {
  enum class Role : u8 { Declared, Globals, Counter, ResourceHeap, SamplerHeap, CounterHeap };

  bool is_heap() const { return role >= Role::ResourceHeap; }
  bool is_counter() const { return role == Role::Counter || role == Role::CounterHeap; }
  ir::Value variable() const { return is_counter() ? resource->counter : resource->variable; }

  const ir::Resource* resource;
  Role role;
  u32 count = 1;  // of consecutive bindings; a split resource's first part reserves for all parts
  Binding binding = {};
};
using BindableRole = Bindable::Role;

Bindable bindable_counter(const ir::Resource& buffer) {
  return {&buffer, buffer.is_heap() ? BindableRole::CounterHeap : BindableRole::Counter};
}

Bindable bindable_resource(const ir::Resource& resource) {
  using Origin = ir::Resource::Origin;
  return {&resource, resource.origin == Origin::Globals        ? BindableRole::Globals
                     : resource.origin == Origin::ResourceHeap ? BindableRole::ResourceHeap
                     : resource.origin == Origin::SamplerHeap  ? BindableRole::SamplerHeap
                                                               : BindableRole::Declared};
}

// An array with no size counts as one.
u32 element_count(const ir::Resource& resource) {
  u32 count = 1;
  for (const u32 length : resource.dimensions) count *= length;
  return std::max(count, 1U);
}

bool is_later_part(const Bindable& item) {
  return !item.is_counter() && item.resource->part == ir::Resource::Part::Later;
}

// Lists the bindables in the order in which DXC assigns free bindings. The counter of an append or
// consume buffer follows its buffer. The other counters come last, in order of first use.
std::vector<Bindable> list_bindables(const ir::Interface& interface) {
  // Once one resource is split, DXC reserves a binding for each element of every array.
  const bool counts_elements = std::ranges::any_of(interface.resources, [](const ir::Resource& r) {
    return r.part != ir::Resource::Part::Whole;
  });
  std::vector<Bindable> all, late_counters;
  all.reserve(interface.resources.size());
  size_t first_part = 0;
  for (const ir::Resource& resource : interface.resources) {
    if (resource.register_class == 0) continue;
    all.push_back(bindable_resource(resource));
    if (counts_elements) all.back().count = element_count(resource);
    if (is_later_part(all.back())) {
      all[first_part].count += all.back().count;
    } else {
      first_part = all.size() - 1;
    }
    if (!resource.counter) continue;
    const bool follows = !resource.is_heap() && (resource.kind == ir::ResourceKind::AppendBuffer ||
                                                 resource.kind == ir::ResourceKind::ConsumeBuffer);
    (follows ? all : late_counters).push_back(bindable_counter(resource));
  }
  std::ranges::sort(late_counters, {},
                    [](const Bindable& item) { return item.variable().index(); });
  all.insert(all.end(), late_counters.begin(), late_counters.end());
  return all;
}

// glslang numbers only the resources that the code uses, with each counter right after its buffer.
// So the unused resources go last.
void sort_as_glslang_does(const ir::Module& module, std::vector<Bindable*>& items) {
  std::vector<bool> is_used(module.global_count());
  for (const ir::Function& function : module.functions) {
    for (const ir::Inst& inst : function.insts) {
      for (const ir::Value operand : inst.operands()) {
        if (operand.is_global()) is_used[operand.index()] = true;
      }
    }
  }
  std::ranges::stable_sort(items, {}, [&](const Bindable* item) {
    const bool is_unused =
        !item->is_counter() && !item->resource->is_reached && !is_used[item->variable().index()];
    return std::pair(is_unused, item->resource);
  });
}

// The class by which glslang's and glslc's settings shift a binding.
BindingClass glslang_class_of(const ir::Resource& resource) {
  if (resource.vk.is_combined_image_sampler) return BindingClass::Texture;
  switch (resource.kind) {
    using enum ir::ResourceKind;
    case Sampler:
    case ComparisonSampler: return BindingClass::Sampler;
    case AccelerationStructure: return BindingClass::AccelerationStructure;
    case Texture:
    case TypedBuffer:
    case SubpassInput:
      return resource.register_class == 'u' ? BindingClass::Image : BindingClass::Texture;
    default:
      return resource.register_class == 'b' ? BindingClass::UniformBuffer
                                            : BindingClass::StorageBuffer;
  }
}

class RegisterBinder {
 public:
  RegisterBinder(const ir::Module& module, const target::VulkanSettings& settings,
                 std::optional<Stage> stage, Diagnostics& diagnostics)
      : module_(module), settings_(settings), stage_(stage), diagnostics_(diagnostics) {}

  void bind(std::vector<Bindable*> waiting) {
    for (const auto rule : {&RegisterBinder::stated_binding, &RegisterBinder::from_register,
                            &RegisterBinder::by_order}) {
      std::erase_if(waiting, [&](Bindable* item) {
        const std::optional<Binding> chosen = (this->*rule)(*item);
        if (chosen) item->binding = take(*chosen, item->count);
        return chosen.has_value();
      });
    }
    // A heap is declared once for each type that is read from it, and those arrays share a binding.
    for (const BindableRole heap :
         {BindableRole::ResourceHeap, BindableRole::SamplerHeap, BindableRole::CounterHeap}) {
      std::optional<Binding> shared;
      for (Bindable* item : waiting) {
        if (item->role != heap) continue;
        if (!shared) shared = take(first_free(0, 0, 1), 1);
        item->binding = *shared;
      }
    }
  }

 private:
  // The binding that a setting or an attribute states, if any.
  std::optional<Binding> stated_binding(const Bindable& item) {
    const ir::Resource& resource = *item.resource;
    const u32 set = set_of(resource);
    if (item.role == BindableRole::Counter) {
      if (!resource.vk.counter_binding) return std::nullopt;
      return Binding{set, *resource.vk.counter_binding};
    }
    if (const std::optional<Binding> chosen = setting_for(item.role).first) return chosen;
    if (!settings_.remaps.empty()) return remapped(item);
    if (const std::optional<Binding> chosen = moved(resource)) return chosen;
    if (!resource.vk.binding) return std::nullopt;
    return Binding{set, *resource.vk.binding + base(resource, set)};
  }

  std::optional<Binding> from_register(const Bindable& item) {
    const ir::Resource& resource = *item.resource;
    const std::optional<target::Register>& stated = resource.stated_register;
    if (item.role != BindableRole::Declared || !stated || stated->letter == 0) return std::nullopt;
    const u32 set = set_of(resource);
    const char letter = resource.vk.is_combined_image_sampler ? 't' : stated->letter;
    return Binding{set, stated->number + shift(letter, set) + base(resource, set)};
  }

  std::optional<Binding> by_order(const Bindable& item) {
    const ir::Resource& resource = *item.resource;
    if (item.is_heap()) return std::nullopt;
    if (resource.vk.is_combined_image_sampler)
      diagnostics_.fatal({resource.loc, DiagnosticId::Interface},
                         "vk::combinedImageSampler needs vk::binding or a register");
    const u32 set = set_of(resource);
    const bool shifts = settings_.shifts_implicit_bindings && !item.is_counter();
    return first_free(set, (shifts ? shift(resource.register_class, set) : 0) + base(resource, set),
                      item.count);
  }

  // For $Globals and the heaps, which the source cannot give a register: the binding that the user
  // chose, and the setting that chooses it.
  std::pair<std::optional<Binding>, Setting> setting_for(BindableRole role) const {
    switch (role) {
      case BindableRole::Globals: return {settings_.globals, Setting::BindGlobals};
      case BindableRole::ResourceHeap: return {settings_.resource_heap, Setting::BindResourceHeap};
      case BindableRole::SamplerHeap: return {settings_.sampler_heap, Setting::BindSamplerHeap};
      case BindableRole::CounterHeap: return {settings_.counter_heap, Setting::BindCounterHeap};
      default: return {std::nullopt, Setting::BindRegister};
    }
  }

  Binding remapped(const Bindable& item) const {
    const DiagnosticSite site{item.resource->loc, DiagnosticId::Interface};
    const std::string_view name = module_.declaration_of(item.variable()).name;
    const std::string_view flag = diagnostics_.flag_for(Setting::BindRegister);
    if (item.role != BindableRole::Declared)
      diagnostics_.fatal(site, "with {}, '{}' needs {}", flag, name,
                         diagnostics_.flag_for(setting_for(item.role).second));
    const std::optional<target::Register>& stated = item.resource->stated_register;
    if (!stated || stated->letter == 0)
      diagnostics_.fatal(site, "with {}, '{}' needs a register", flag, name);
    const u32 space = stated->space.value_or(settings_.default_space);
    for (const auto& [from, to] : settings_.remaps) {
      if (from.letter == stated->letter && from.number == stated->number && from.space == space)
        return to;
    }
    diagnostics_.fatal(site, "no {} names {}{} of space {}", flag, stated->letter, stated->number,
                       space);
  }

  // The binding from the last entry of `moved_registers` that matches the resource's register. The
  // register's space is ignored.
  std::optional<Binding> moved(const ir::Resource& resource) const {
    const std::optional<target::Register>& stated = resource.stated_register;
    std::optional<Binding> found;
    for (const auto& [from, to, stage] : settings_.moved_registers) {
      if (stated && from.letter == stated->letter && from.number == stated->number &&
          (!stage || stage == stage_))
        found = Binding{to.set, to.number + base(resource, to.set)};
    }
    return found;
  }

  u32 set_of(const ir::Resource& resource) const {
    const u32 usual = settings_.default_space;
    if (resource.vk.binding) return resource.vk.set.value_or(usual);
    return resource.stated_register ? resource.stated_register->space.value_or(usual) : usual;
  }

  // The last shift that applies wins.
  u32 shift(char letter, u32 set) const {
    u32 amount = 0;
    for (const target::VulkanSettings::Shift& given : settings_.shifts) {
      if (given.letter == letter && given.space.value_or(set) == set &&
          (!given.stage || given.stage == stage_))
        amount = given.amount;
    }
    return amount;
  }

  u32 base(const ir::Resource& resource, u32 set) const {
    return settings_.bases.of(glslang_class_of(resource), resource.register_class == 'u', stage_,
                              set);
  }

  // The lowest run of `count` free bindings that starts at `number` or later.
  Binding first_free(u32 set, u32 number, u32 count) {
    u32& known_taken = taken_in_a_row_[pair_key(set, number)];
    while (taken_.find(pair_key(set, number + known_taken)) != nullptr) ++known_taken;
    number += known_taken;
    for (u32 free = 0; free < count;) {
      if (taken_.find(pair_key(set, number + free)) == nullptr) {
        ++free;
      } else {
        number += std::exchange(free, 0) + 1;
      }
    }
    return {set, number};
  }

  Binding take(Binding first, u32 count) {
    for (u32 i = 0; i < count; ++i) taken_[pair_key(first.set, first.number + i)] = true;
    return first;
  }

  const ir::Module& module_;
  const target::VulkanSettings& settings_;
  std::optional<Stage> stage_;
  Diagnostics& diagnostics_;
  FlatMap<bool> taken_;  // by set and binding
  // For each binding at which a search has started, the number of consecutive bindings from there
  // that are known to be taken. This keeps the total search time linear in the number of resources.
  FlatMap<u32> taken_in_a_row_;
};

void decorate_binding(ir::Module& module, ir::Value value, const Bindable& item) {
  ir::Declaration& variable = module.declaration_of(value);
  variable.binding_stated = item.resource->vk.binding.has_value();
  variable.decorations.push_back(
      module.decoration(spv::Decoration::DescriptorSet, item.binding.set));
  variable.decorations.push_back(module.decoration(spv::Decoration::Binding, item.binding.number));
}

}  // namespace

void assign_register_bindings(ir::Module& module, const target::VulkanSettings& settings,
                              std::optional<Stage> stage, Diagnostics& diagnostics) {
  std::vector<Bindable> all = list_bindables(*module.interface);
  std::vector<Bindable*> waiting;
  waiting.reserve(all.size());
  for (Bindable& item : all) {
    const bool is_unused_heap = item.is_heap() && !item.resource->is_reached;
    if (!is_later_part(item) && !is_unused_heap) waiting.push_back(&item);
  }
  if (settings.numbers_as_glslang) sort_as_glslang_does(module, waiting);
  RegisterBinder(module, settings, stage, diagnostics).bind(std::move(waiting));

  Binding next_part;
  for (Bindable& item : all) {
    if (is_later_part(item)) item.binding = next_part;
    decorate_binding(module, item.variable(), item);
    if (item.is_counter()) continue;
    if (item.resource->wide_alias) decorate_binding(module, item.resource->wide_alias, item);
    next_part = {item.binding.set, item.binding.number + element_count(*item.resource)};
  }
}

}  // namespace shale::legalize::vulkan
