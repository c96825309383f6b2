// DXC's rules for sets and bindings: attributes first, then registers, then the next free one.
#include <algorithm>

#include "front/hlsl/check/context.h"
#include "front/hlsl/interface/glslang_order.h"

namespace shale::hlsl {
namespace {

using Role = Resource::Role;

BindingClass binding_class(const Resource& resource) {
  const Type* type = resource.type;
  if (resource.declared.attribute("vk::combinedimagesampler") != nullptr)
    return BindingClass::Texture;
  if (type != nullptr && type->is(ObjectKind::Sampler)) return BindingClass::Sampler;
  if (type != nullptr && type->is(ObjectKind::AccelerationStructure))
    return BindingClass::AccelerationStructure;
  if (type != nullptr && type->is(ObjectKind::Image))
    return resource.letter == 'u' ? BindingClass::Image : BindingClass::Texture;
  return resource.letter == 'b' ? BindingClass::UniformBuffer : BindingClass::StorageBuffer;
}

class Binder {
 public:
  Binder(Context& context, std::optional<Stage> stage, bool counts_elements)
      : context_(context),
        options_(context.options),
        stage_(stage),
        counts_elements_(counts_elements) {}

  // Each tells whether it gave the resource its binding.
  bool by_attribute(Resource& resource) {
    const Declared& declared = resource.declared;
    if (resource.role == Role::Counter) {
      const Attribute* given = declared.attribute("vk::counter_binding");
      return given != nullptr && take(resource, {set_of(resource), context_.number_in(*given)});
    }
    if (const std::optional<Binding> chosen = by_flag(resource.role))
      return take(resource, *chosen);
    if (!options_.remaps.empty()) return take(resource, remapped(resource));
    if (const std::optional<Binding> chosen = moved(resource)) return take(resource, *chosen);
    const Attribute* given = declared.attribute("vk::binding");
    if (given == nullptr) return false;
    const u32 set = set_of(resource);
    return take(resource, {set, context_.number_in(*given) + base(resource, set)});
  }

  bool by_register(Resource& resource) {
    const std::optional<Register>& place = resource.declared.place;
    if (resource.role != Role::Declared || !place || place->letter == 0) return false;
    const bool is_combined = resource.declared.attribute("vk::combinedimagesampler") != nullptr;
    const u32 set = set_of(resource);
    return take(resource, {set, place->number + shift(is_combined ? 't' : place->letter, set) +
                                    base(resource, set)});
  }

  bool by_order(Resource& resource) {
    if (resource.role > Role::Counter) return false;
    if (resource.declared.attribute("vk::combinedimagesampler") != nullptr)
      context_.fail(resource.declared.loc,
                    "vk::combinedImageSampler needs vk::binding or a register");
    const u32 set = set_of(resource);
    const bool shifts = options_.shifts_implicit_bindings && resource.role != Role::Counter;
    return take(resource,
                first_free(set, (shifts ? shift(resource.letter, set) : 0) + base(resource, set),
                           slots_of(resource)));
  }

  Binding take_next() {
    const Binding binding = first_free(0, 0, 1);
    taken_[pair_key(binding.set, binding.number)] = true;
    return binding;
  }

 private:
  std::optional<Binding> by_flag(Role role) const {
    return role == Role::Globals        ? options_.globals
           : role == Role::ResourceHeap ? options_.resource_heap
           : role == Role::SamplerHeap  ? options_.sampler_heap
           : role == Role::CounterHeap  ? options_.counter_heap
                                        : std::nullopt;
  }

  Binding remapped(const Resource& resource) const {
    const std::optional<Register>& place = resource.declared.place;
    if (resource.role != Role::Declared) {
      constexpr const char* kFlags[] = {
          "", "globals", "", "resource-heap", "sampler-heap", "counter-heap"};
      context_.fail(resource.declared.loc, "with -fvk-bind-register, '{}' needs -fvk-bind-{}",
                    resource.name, kFlags[raw(resource.role)]);
    }
    if (!place || place->letter == 0)
      context_.fail(resource.declared.loc, "with -fvk-bind-register, '{}' needs a register",
                    resource.name);
    const u32 space = place->space.value_or(options_.default_space);
    for (const auto& [from, to] : options_.remaps) {
      if (from.letter == place->letter && from.number == place->number && from.space == space)
        return to;
    }
    context_.fail(resource.declared.loc, "no -fvk-bind-register names {}{} of space {}",
                  place->letter, place->number, space);
  }

  u32 set_of(const Resource& resource) const {
    const Declared& declared = resource.declared;
    if (const Attribute* given = declared.attribute("vk::binding"))
      return given->arguments.size() > 1 ? context_.number_in(*given, 1) : options_.default_space;
    return declared.place ? declared.place->space.value_or(options_.default_space)
                          : options_.default_space;
  }

  u32 shift(char letter, u32 set) const {
    u32 amount = 0;
    for (const Options::Shift& given : options_.shifts) {
      if (given.letter == letter && given.space.value_or(set) == set &&
          (!given.stage || given.stage == stage_))
        amount = given.amount;
    }
    return amount;
  }

  // From the flags of glslc and glslang, which go by a resource's class and not by its register.
  u32 base(const Resource& resource, u32 set) const {
    return options_.bases.of(binding_class(resource), resource.letter == 'u', stage_, set);
  }

  // The last flag that names its register, whatever the space.
  std::optional<Binding> moved(const Resource& resource) const {
    const std::optional<Register>& place = resource.declared.place;
    std::optional<Binding> found;
    for (const Options::MovedRegister& each : options_.moved_registers) {
      if (resource.role == Role::Declared && place && each.from.letter == place->letter &&
          each.from.number == place->number && (!each.stage || each.stage == stage_))
        found = Binding{each.to.set, each.to.number + base(resource, each.to.set)};
    }
    return found;
  }

  u32 slots_of(const Resource& resource) const { return counts_elements_ ? resource.slots : 1; }

  Binding first_free(u32 set, u32 number, u32 count) {
    u32& known_taken = taken_in_a_row_[pair_key(set, number)];
    while (taken_.find(pair_key(set, number + known_taken)) != nullptr) ++known_taken;
    if (count != 0) number += known_taken;
    for (u32 free = 0; free < count;) {
      if (taken_.find(pair_key(set, number + free)) == nullptr) {
        ++free;
      } else {
        number += std::exchange(free, 0) + 1;
      }
    }
    return {set, number};
  }

  bool take(Resource& resource, Binding binding) {
    resource.binding = binding;
    for (u32 i = 0; i < slots_of(resource); ++i)
      taken_[pair_key(binding.set, binding.number + i)] = true;
    return true;
  }

  Context& context_;
  const Options& options_;
  std::optional<Stage> stage_;
  bool counts_elements_;
  FlatMap<bool> taken_;
  FlatMap<u32> taken_in_a_row_;  // from each binding at which a search has started
};

}  // namespace

void Resources::assign_bindings(std::optional<Stage> stage) {
  Binder binder(context_, stage, has_parts_);
  std::vector<Resource*> waiting;
  for (Resource& resource : all_) {
    const bool is_unused_heap = resource.role > Role::Counter && !resource.is_reached;
    if (resource.first_part == nullptr && !is_unused_heap) waiting.push_back(&resource);
  }
  if (context_.options.numbers_as_glslang) sort_as_glslang_does(context_.module, waiting);
  for (const auto rule : {&Binder::by_attribute, &Binder::by_register, &Binder::by_order}) {
    std::vector<Resource*> left;
    for (Resource* resource : waiting) {
      if (!(binder.*rule)(*resource)) left.push_back(resource);
    }
    waiting = std::move(left);
  }
  // All the arrays over one heap share a binding.
  for (const Role heap : {Role::ResourceHeap, Role::SamplerHeap, Role::CounterHeap}) {
    std::optional<Binding> shared;
    for (Resource* resource : waiting) {
      if (resource->role == heap)
        resource->binding = *(shared = shared ? *shared : binder.take_next());
    }
  }
  ir::Module& module = context_.module;
  for (Resource& resource : all_) {
    if (const Resource* first = resource.first_part)
      resource.binding = {first->binding.set, first->binding.number + resource.part_offset};
    for (const Value each : {resource.variable, resource.wide_words}) {
      if (!each) continue;
      ir::Declaration& variable = module.declaration_of(each);
      variable.binding_stated = resource.declared.attribute("vk::binding") != nullptr;
      variable.decorations.push_back(
          module.decoration(spv::Decoration::DescriptorSet, resource.binding.set));
      variable.decorations.push_back(
          module.decoration(spv::Decoration::Binding, resource.binding.number));
    }
  }
}

}  // namespace shale::hlsl
