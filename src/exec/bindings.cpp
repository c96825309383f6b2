// Matches a job's bindings to a shader's descriptors, and checks that what is bound has the right
// shape.
#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "exec/image.h"
#include "exec/interface.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

// Returns why the resource cannot be bound to the descriptor, or an empty string if it can.
std::string why_unfit(const Resource& resource, const Descriptor& descriptor) {
  if (!descriptor.is_image()) return {};
  if (resource.format.is_real() != is_float(descriptor.sampled))
    return formatted(
        "the shader reads it as {}, but it holds {}", scalar_name(descriptor.sampled),
        resource.format.normalized ? "normalized numbers" : scalar_name(resource.format.scalar));
  if (descriptor.is_texel_buffer()) return {};
  if (!resource.is_image()) return "it has no width and height";
  const ir::ImageShape shape = descriptor.shape;
  const auto [width, height, layers] = resource.size;
  if (shape.dim == spv::Dim::Cube &&
      (width != height || layers % 6 != 0 || (layers != 6 && !shape.arrayed)))
    return "a cube needs six square layers";
  if (shape.dim == spv::Dim::Dim1D && height != 1) return "it has more than one row";
  if (shape.dim != spv::Dim::Cube && shape.dim != spv::Dim::Dim3D && !shape.arrayed && layers != 1)
    return "it has several layers";
  if (resource.samples != 1 && !shape.multisampled) return "it has several samples";
  const u64 needed = image_bytes(resource, shape.dim == spv::Dim::Dim3D);
  return resource.bytes.size() < needed
             ? formatted("its size needs {} bytes, but it has {}", needed, resource.bytes.size())
             : "";
}

bool is_provided(const Binding* binding, const Descriptor& descriptor) {
  return binding != nullptr &&
         (descriptor.kind == DescriptorKind::Sampler || !binding->resources.empty()) &&
         (binding->sampler || !descriptor.has_sampler());
}

bool collides(const Descriptor& descriptor, std::span<const Descriptor> others) {
  return std::ranges::any_of(others, [&](const Descriptor& other) {
    return are_distinct_at_one_binding(descriptor, other);
  });
}

// Whether the buffer came from HLSL. HLSL compilers give block types names that GLSL cannot spell.
bool has_hlsl_names(const ir::Module& module, const Descriptor& descriptor) {
  if (!module.types[descriptor.type].is(ir::TypeKind::Struct)) return false;
  const ir::Struct& block = module.types.struct_of(descriptor.type);
  return block.name.starts_with("type.") ||
         (!block.members.empty() && block.members[0].name == "@data");
}

// Scores how well a binding with the descriptor's set and number fits it; 0 means that the binding
// belongs to another resource. A job file's `Kind` may be inexact, so the binding class matters
// only where several resources have that set and number.
u32 suitability(const Binding& binding, const Descriptor& descriptor) {
  const u32 by_name = std::ranges::count(descriptor.names, binding.name) != 0 ? 3 : 0;
  if (binding.binding_class == descriptor.binding_class) return 4 + by_name;
  if (by_name != 0) return by_name;
  if (are_one_resource(binding.binding_class, descriptor.binding_class, descriptor.is_register))
    return 2;
  return descriptor.shares_binding ? 0 : 1;
}

}  // namespace

bool are_one_resource(BindingClass a, BindingClass b, bool are_registers) {
  using enum BindingClass;
  const auto [low, high] = std::minmax(a, b);
  return low == high || low == Any || (low == Texture && high == Sampler) ||
         (low == ReadOnlyBuffer && high == Buffer && !are_registers);
}

bool are_distinct_at_one_binding(const Descriptor& a, const Descriptor& b) {
  return a.set == b.set && a.binding == b.binding &&
         !are_one_resource(a.binding_class, b.binding_class, a.is_register || b.is_register);
}

void find_shared_bindings(std::deque<Interface>& stages) {
  for (Interface& stage : stages) {
    for (Descriptor& descriptor : stage.descriptors)
      descriptor.shares_binding = std::ranges::any_of(
          stages, [&](const Interface& other) { return collides(descriptor, other.descriptors); });
  }
}

void find_shared_bindings(const ir::Module& module, std::vector<Descriptor>& descriptors) {
  // Vulkan does not allow resources of different classes at one binding. So in a module whose names
  // are stripped, such a collision shows that the bindings are Direct3D's registers.
  const bool has_registers = std::ranges::any_of(descriptors, [&](const Descriptor& descriptor) {
    return has_hlsl_names(module, descriptor) ||
           (descriptor.names.empty() && collides(descriptor, descriptors));
  });
  for (Descriptor& descriptor : descriptors)
    descriptor.is_register =
        has_registers && !module.declaration_of(descriptor.variable).binding_stated;
  for (Descriptor& descriptor : descriptors)
    descriptor.shares_binding = collides(descriptor, descriptors);
}

void add_full_screen_triangle(Job& job, double depth, bool faces_front) {
  const double far = faces_front ? -1 : 3, near = faces_front ? 3 : -1;
  const double corners[] = {-1, -1, depth, 1, far, near, depth, 1, near, far, depth, 1};
  job.vertex_count = 3;
  job.y_up = false;
  job.add_attribute(slot_of(spv::BuiltIn::Position),
                    {"Position", {Scalar::F32, 4}, pack(corners, Scalar::F32)});
}

const Binding* find_binding(const Job& job, const Descriptor& descriptor) {
  const Binding* by_place = nullptr;
  u32 best = 1;
  for (const Binding& binding : job.bindings) {
    const bool goes_by_name =
        descriptor.binding_assigned || binding.binding == Binding::kByNameOnly;
    if (goes_by_name && std::ranges::count(descriptor.names, binding.name) != 0) return &binding;
    if (binding.set != descriptor.set || binding.binding != descriptor.binding) continue;
    if (const u32 score = suitability(binding, descriptor); score >= best) {
      best = score;
      by_place = &binding;
    }
  }
  return by_place;
}

void check_bindings(const Job& job, const Interface& interface) {
  std::string missing, needs;
  for (const Descriptor& descriptor : interface.descriptors) {
    const Binding* binding = find_binding(job, descriptor);
    const bool is_missing = !is_provided(binding, descriptor);
    const std::string count =
        descriptor.is_array
            ? formatted("[{}]", descriptor.count != 0 ? std::to_string(descriptor.count) : "")
            : "";
    needs += formatted("\n  {:<5} {}{}: {}{}", descriptor.exact_place(), descriptor.label(), count,
                       descriptor.kind_text(), is_missing ? " (missing)" : "");
    if (is_missing) missing += formatted("{}'{}'", missing.empty() ? "" : ", ", descriptor.label());
    for (const u32 index : is_missing ? std::vector<u32>() : binding->resources) {
      if (const std::string why = why_unfit(job.resources[index], descriptor); !why.empty())
        throw Refusal::mismatch(formatted("what is given for the {} '{}' does not fit: {}",
                                          descriptor.kind_text(), descriptor.label(), why));
    }
  }
  if (!missing.empty())
    throw Refusal::mismatch(
        formatted("nothing is given for {}; the shader needs:{}", missing, needs));
}

}  // namespace shale::exec
