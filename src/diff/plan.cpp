#include "diff/plan.h"

#include <algorithm>

#include "base/text.h"
#include "exec/numbers.h"

namespace shale::diff {
namespace {

using namespace exec;

const char* stage_name(spv::ExecutionModel model) {
  return model == spv::ExecutionModel::Vertex     ? "vertex"
         : model == spv::ExecutionModel::Fragment ? "fragment"
                                                  : "compute";
}

// A texture and a sampler at one binding are the two halves of a combined one.
bool can_share(const Descriptor& a, const Descriptor& b) {
  if (a.is_memory() || b.is_memory()) return a.is_memory() && b.is_memory();
  return !a.is_image() || !b.is_image() ||
         (a.shape.dim == b.shape.dim && a.shape.arrayed == b.shape.arrayed &&
          a.shape.multisampled == b.shape.multisampled &&
          is_float(a.sampled) == is_float(b.sampled));
}

void merge(std::vector<Varying>& all, const std::vector<Varying>& added, const char* what) {
  for (const Varying& varying : added) {
    const auto known = std::ranges::find(all, varying.slot, &Varying::slot);
    if (known == all.end()) {
      all.push_back(varying);
      continue;
    }
    const Scalar ours = known->format.scalar, theirs = varying.format.scalar;
    if (is_float(ours) != is_float(theirs) || words_of(ours) != words_of(theirs))
      throw Refusal{formatted("the {} at {} is {} in the first shader and {} in the second", what,
                              slot_text(varying.slot), scalar_name(ours), scalar_name(theirs))};
    known->format.channels = std::max(known->format.channels, varying.format.channels);
    if (known->name == slot_text(varying.slot)) known->name = varying.name;
  }
}

}  // namespace

View view_of(const Specialized& constants, ir::TypeId type, ir::LayoutId layout, std::string name) {
  return {&constants, type, layout, std::move(name), fields_of(constants, type, layout, "", false)};
}

Plan::Plan(Stage first, Stage second, const Specializations& chosen, u32 lanes)
    : specializations(chosen), wave_size(lanes) {
  for (const Stage& stage : {first, second}) {
    try {
      pipelines.emplace_back(std::span(&stage, 1), chosen, lanes);
    } catch (Refusal& refusal) {
      refusal.stage = size32(pipelines);
      throw;
    }
  }
  const Interface &a = interface(0), &b = interface(1);
  if (a.model != b.model)
    throw Refusal{formatted("the first is a {} shader and the second a {} shader",
                            stage_name(a.model), stage_name(b.model))};
  if (a.group_size != b.group_size) {
    throw Refusal{formatted("their work groups differ: {}x{}x{} and {}x{}x{}", a.group_size[0],
                            a.group_size[1], a.group_size[2], b.group_size[0], b.group_size[1],
                            b.group_size[2])};
  }
  for (size_t side = 0; side < 2; ++side) {
    for (const Descriptor& descriptor : interface(side).descriptors) add_need(descriptor, side);
    merge(inputs, interface(side).inputs, "input");
    merge(outputs, interface(side).outputs, "output");
  }
}

// Bindings that shale assigned depend on which resources are used, so there the names decide.
void Plan::add_need(const Descriptor& descriptor, size_t side) {
  const auto at_place = std::ranges::find_if(needs, [&](const Need& need) {
    return need.binding.set == descriptor.set && need.binding.binding == descriptor.binding;
  });
  auto need = std::ranges::find_if(needs, [&](const Need& each) {
    return side == 1 && descriptor.binding_assigned &&
           std::ranges::count(descriptor.names, each.binding.name) != 0;
  });
  const bool place_is_taken =
      at_place != needs.end() && side == 1 && descriptor.binding_assigned &&
      std::ranges::any_of(interface(1).descriptors, [&](const Descriptor& other) {
        return std::ranges::count(other.names, at_place->binding.name) != 0;
      });
  if (need == needs.end() && !place_is_taken) need = at_place;
  if (need == needs.end()) {
    std::string name = descriptor.label();
    while (std::ranges::any_of(needs, [&](const Need& each) { return each.binding.name == name; }))
      name += '_';
    need = needs.insert(
        needs.end(),
        {descriptor,
         {descriptor.set, place_is_taken ? Binding::kByNameOnly : descriptor.binding, name, {}, {}},
         {}});
  }
  if (!can_share(need->descriptor, descriptor))
    throw Refusal{formatted("{} is both the {} '{}' and the {} '{}'", descriptor.place(),
                            need->descriptor.kind_text(), need->descriptor.label(),
                            descriptor.kind_text(), descriptor.label())};
  const u32 count = need->descriptor.count == 0 || descriptor.count == 0
                        ? 0
                        : std::max(need->descriptor.count, descriptor.count);
  if (need->descriptor.kind == DescriptorKind::Sampler) need->descriptor = descriptor;
  need->descriptor.count = count;
  need->has_sampler = need->has_sampler || descriptor.has_sampler();
  if (descriptor.is_memory())
    need->views.push_back(
        view_of(*pipelines[side].last().constants, descriptor.type, descriptor.layout,
                descriptor.kind == DescriptorKind::Uniform ? descriptor.label() : ""));
}

}  // namespace shale::diff
