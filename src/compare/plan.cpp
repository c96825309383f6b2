#include "compare/plan.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "job/numbers.h"

namespace shale::compare {
namespace {

using namespace exec;

const char* stage_name(spv::ExecutionModel model) {
  return model == spv::ExecutionModel::Vertex     ? "vertex"
         : model == spv::ExecutionModel::Fragment ? "fragment"
                                                  : "compute";
}

// Whether one resource can serve both descriptors. A texture and a sampler at one binding are the
// two halves of a combined texture.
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
      throw Refusal::mismatch(
          formatted("the {} at {} is {} in the first shader and {} in the second", what,
                    slot_text(varying.slot), scalar_name(ours), scalar_name(theirs)));
    known->format.channels = std::max(known->format.channels, varying.format.channels);
    if (known->name == slot_text(varying.slot)) known->name = varying.name;
  }
}

}  // namespace

BlockView view_of(const Specialized& constants, ir::TypeId type, ir::LayoutId layout,
                  std::string name) {
  return {&constants, type, layout, std::move(name), fields_of(constants, type, layout, "", false)};
}

Plan::Plan(Stage first, Stage second, const Specializations& chosen, u32 lanes)
    : specializations(chosen), wave_size(lanes) {
  for (const Stage& stage : {first, second}) {
    try {
      pipelines.emplace_back(std::span(&stage, 1), chosen, lanes, Extras{false, true});
    } catch (Refusal& refusal) {
      refusal.stage = size32(pipelines);
      throw;
    }
  }
  const exec::Interface &a = interface(0), &b = interface(1);
  if (a.model != b.model)
    throw Refusal::mismatch(formatted("the first is a {} shader and the second a {} shader",
                                      stage_name(a.model), stage_name(b.model)));
  if (a.group_size != b.group_size) {
    throw Refusal::mismatch(formatted("their work groups differ: {}x{}x{} and {}x{}x{}",
                                      a.group_size[0], a.group_size[1], a.group_size[2],
                                      b.group_size[0], b.group_size[1], b.group_size[2]));
  }
  for (size_t side = 0; side < 2; ++side) {
    for (const Descriptor& descriptor : interface(side).descriptors) add_need(descriptor, side);
    merge(inputs, interface(side).inputs, "input");
    merge(outputs, interface(side).outputs, "output");
  }
  asks_sizes = uses({Op::ArrayLength, Op::ImageQuerySize});
  // Add a target that records which pixels survive. If the other outputs are missing or undefined,
  // nothing else would show a discard.
  if (uses({Op::Kill, Op::TerminateInvocation, Op::DemoteToHelperInvocation}) ||
      std::ranges::count(outputs, slot_of(spv::BuiltIn::SampleMask), &Varying::slot) != 0)
    outputs.push_back({"pixels drawn", slot_of(spv::BuiltIn::FragCoord), {Scalar::F32, 2}, {}});
}

bool Plan::reads(spv::BuiltIn built_in) const {
  return std::ranges::count(inputs, slot_of(built_in), &Varying::slot) != 0;
}

bool Plan::sees_waves() const {
  using enum spv::BuiltIn;
  const auto crosses_lanes = [](const Site& site) {
    return site.op >= Op::GroupNonUniformElect && site.op <= Op::GroupNonUniformLogicalXor;
  };
  return reads(SubgroupLocalInvocationId) || reads(SubgroupId) || reads(NumSubgroups) ||
         std::ranges::any_of(pipelines, [&](const Pipeline& pipeline) {
           return std::ranges::any_of(pipeline.last().sites, crosses_lanes);
         });
}

bool Plan::uses(std::initializer_list<Op> ops) const {
  return std::ranges::any_of(pipelines, [&](const Pipeline& pipeline) {
    return std::ranges::any_of(pipeline.last().sites, [&](const Site& site) {
      return std::ranges::count(ops, site.op) != 0;
    });
  });
}

// Whether the resources at this set and binding may be Direct3D's registers. For modules with no
// names we assume so: sharing one buffer would hide that one reads t0 and the other u0, while
// separate buffers do no harm if the modules came from GLSL.
bool Plan::has_registers_at(const Descriptor& place) const {
  bool has_names = false;
  for (size_t side = 0; side < 2; ++side) {
    for (const Descriptor& descriptor : interface(side).descriptors) {
      if (descriptor.is_register && descriptor.place() == place.place()) return true;
      has_names = has_names || !descriptor.names.empty();
    }
  }
  return !has_names;
}

// Finds the existing Need that the descriptor should join, by its set and binding. If each shader
// has only one class of resource there, a different class means that the resource has changed its
// kind. The exception is two registers with different names, which are different resources.
std::vector<Need>::iterator Plan::need_at_place_of(const Descriptor& descriptor) {
  const bool has_registers = has_registers_at(descriptor);
  const auto is_at_place = [&](const Need& need) {
    return need.binding.set == descriptor.set && need.binding.binding == descriptor.binding;
  };
  const auto alike = std::ranges::find_if(needs, [&](const Need& need) {
    return is_at_place(need) &&
           are_one_resource(need.binding.binding_class, descriptor.binding_class, has_registers);
  });
  if (alike != needs.end()) return alike;
  const auto is_contested = [&](const exec::Interface& side) {
    return std::ranges::any_of(side.descriptors, [&](const Descriptor& one) {
      return one.place() == descriptor.place() &&
             std::ranges::any_of(side.descriptors, [&](const Descriptor& other) {
               return other.place() == one.place() &&
                      !are_one_resource(one.binding_class, other.binding_class, has_registers);
             });
    });
  };
  const auto other = std::ranges::find_if(needs, is_at_place);
  if (other == needs.end() || is_contested(interface(0)) || is_contested(interface(1)))
    return needs.end();
  const bool are_other_registers = descriptor.is_register && other->descriptor.is_register &&
                                   descriptor.label() != other->descriptor.label();
  return are_other_registers ? needs.end() : other;
}

// Adds the descriptor to an existing Need, or makes a new one. Automatic bindings depend on which
// resources are used, so those descriptors are matched by name.
void Plan::add_need(const Descriptor& descriptor, size_t side) {
  const auto at_place = need_at_place_of(descriptor);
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
    need = needs.insert(needs.end(), {descriptor,
                                      {descriptor.set,
                                       place_is_taken ? Binding::kByNameOnly : descriptor.binding,
                                       name,
                                       {},
                                       {},
                                       descriptor.binding_class},
                                      {}});
  }
  if (!can_share(need->descriptor, descriptor))
    throw Refusal::mismatch(formatted("{} is both the {} '{}' and the {} '{}'", descriptor.place(),
                                      need->descriptor.kind_text(), need->descriptor.label(),
                                      descriptor.kind_text(), descriptor.label()));
  const u32 count = need->descriptor.count == 0 || descriptor.count == 0
                        ? 0
                        : std::max(need->descriptor.count, descriptor.count);
  if (need->descriptor.kind == DescriptorKind::Sampler) {
    need->descriptor = descriptor;
    need->binding.binding_class = descriptor.binding_class;
  }
  need->descriptor.count = count;
  need->has_sampler = need->has_sampler || descriptor.has_sampler();
  if (descriptor.is_memory())
    need->views.push_back(
        view_of(*pipelines[side].last().constants, descriptor.type, descriptor.layout,
                descriptor.kind == DescriptorKind::Uniform ? descriptor.label() : ""));
}

}  // namespace shale::compare
