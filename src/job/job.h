#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "eval/scalar.h"
#include "ops/ops.h"
#include "source/diagnostic_ids.h"
#include "source/source_manager.h"

// A job is a dispatch or a draw with all its data, but without its shaders. The executor and a
// Vulkan device take the same job, and change its resources in place.
namespace shale::jobs {

// Thrown for a job or a shader that cannot be run.
struct Refusal {
  // The shader or the job is beyond one of the executor's limits.
  static Refusal limit(std::string message) {
    return {std::move(message), Loc::None, 0, DiagnosticId::Limit};
  }
  // The job does not fit the shader, or two shaders do not fit each other.
  static Refusal mismatch(std::string message) {
    return {std::move(message), Loc::None, 0, DiagnosticId::Interface};
  }

  std::string message;
  Loc loc = Loc::None;
  u32 stage = 0;  // the shader that `loc` is in
  DiagnosticId id = DiagnosticId::Unsupported;
};

// Returns a scalar's size in bytes. In memory a bool is a uint, and a 4-bit float takes a byte.
constexpr u32 stored_size(Scalar scalar) {
  return scalar == Scalar::Bool ? 4 : (bit_width(scalar) + 7) / 8;
}

// The type of a texel, of a vertex attribute, or of a buffer's elements.
struct Format {
  u32 size() const { return stored_size(scalar) * channels; }
  bool is_real() const { return normalized || is_float(scalar); }
  bool operator==(const Format&) const = default;

  Scalar scalar = Scalar::U32;
  u32 channels = 1;
  bool normalized = false;
};

using Triple = std::array<u32, 3>;

// A buffer or an image. Images are packed level by level, then by layer, row, column and sample.
struct Resource {
  bool is_image() const { return size[0] != 0; }

  std::string name;
  Format format;
  std::vector<u8> bytes;
  Triple size{};  // width, height, and the depth or the number of layers and cube faces
  u32 levels = 1;
  u32 samples = 1;
  // If this is not zero, `bytes` holds only a tile of this size from each level, and the tile
  // repeats across the image. That lets a huge image have little data.
  Triple tile{};
};

// These two enums have Vulkan's numbering.
enum class Wrap : u8 { Repeat, Mirror, Clamp, Border, MirrorOnce };
enum class Comparison : u8 {
  Never,
  Less,
  Equal,
  LessEqual,
  Greater,
  NotEqual,
  GreaterEqual,
  Always
};

// The border colour is always transparent black.
struct Sampler {
  std::string name;
  bool mag_linear = true;
  bool min_linear = true;
  bool mip_linear = false;
  Wrap wrap = Wrap::Clamp;
  Comparison comparison = Comparison::Less;
  float min_lod = 0;
  float max_lod = 1000;
  float bias = 0;
};

// Push constants and OpenGL's loose uniforms are bound like buffers, in sets of their own.
constexpr u32 kPushConstantSet = ~u32{0}, kUniformSet = kPushConstantSet - 1;

// Direct3D and OpenGL number each class of resource on its own, so resources of different classes
// can have the same set and binding.
enum class BindingClass : u8 { Any, Constants, Texture, ReadOnlyBuffer, Buffer, Image, Sampler };

struct Binding {
  static constexpr u32 kByNameOnly = ~u32{0};
  u32 set = 0;
  u32 binding = 0;
  std::string name;            // matches a resource for which the shader states no binding
  std::vector<u32> resources;  // one for each element of an array
  std::optional<u32> sampler;
  BindingClass binding_class = BindingClass::Any;
};

// A buffer reference: before the run, the address of the resource `target` is stored at `offset` in
// `resource`.
struct Reference {
  u32 resource;
  u32 offset;
  u32 target;
};

// Identifies a component of a stage's inputs or outputs. Each location has four slots. Built-ins
// have slots too, far above those of any location.
enum class Slot : u32 {};
constexpr Slot slot_at(u32 location, u32 component = 0) { return Slot{location * 4 + component}; }
// Dual-source blending's second output is at its location plus kSecondSource. Each built-in has
// kBuiltInElements locations, from kFirstBuiltIn on.
constexpr u32 kSecondSource = 1 << 16, kFirstBuiltIn = 1 << 17, kBuiltInElements = 64;
constexpr Slot slot_of(spv::BuiltIn built_in) {
  return slot_at(kFirstBuiltIn + raw(built_in) * kBuiltInElements);
}
constexpr std::optional<spv::BuiltIn> built_in_at(Slot slot) {
  if (raw(slot) / 4 < kFirstBuiltIn) return std::nullopt;
  return spv::BuiltIn{(raw(slot) / 4 - kFirstBuiltIn) / kBuiltInElements};
}

// A vertex attribute: an input of the first stage. If that stage is a fragment shader, one
// attribute must be the Position.
struct Attribute {
  Slot slot;
  u32 resource;
  Format format;
  u32 offset = 0;
  u32 stride = 0;
};

// Receives an output of the last stage: a texel for each pixel, or with no fragment shader, for
// each vertex. A target for FragCoord receives the coordinates of the pixels that are not
// discarded.
struct Target {
  Slot slot;
  u32 resource;
};

enum class Topology : u8 { Points, Lines, Triangles, Patches };

// The bits of specialization constants, by id.
using Specializations = std::map<u32, u64>;

// Returns the attribute or target that covers `slot`: the last one in the same location that starts
// at or before it.
template <class Item>
const Item* find_by_slot(const std::vector<Item>& items, Slot slot) {
  const Item* found = nullptr;
  for (const Item& item : items) {
    if (item.slot <= slot && raw(item.slot) / 4 == raw(slot) / 4 &&
        (found == nullptr || found->slot <= item.slot))
      found = &item;
  }
  return found;
}

struct Job {
  u32 add(Resource resource) {
    resources.push_back(std::move(resource));
    return size32(resources) - 1;
  }

  void add_attribute(Slot slot, Resource data) {
    const Format format = data.format;
    attributes.push_back({slot, add(std::move(data)), format, 0, format.size()});
  }

  u32 base_instance() const { return first_instance.value_or(instance); }

  std::vector<Resource> resources;
  std::vector<Sampler> samplers;
  std::vector<Binding> bindings;
  std::vector<Reference> references;
  Specializations specializations;
  std::optional<u32> wave_size;
  bool robust_images = false;  // a read outside of an image gives zero, not an undefined value

  Triple groups{1, 1, 1};

  // A job can be a small part of a large dispatch or framebuffer. That affects only the built-in
  // inputs.
  Triple first{};                      // the work group or the pixel at which the part starts
  std::optional<Triple> total_groups;  // the size of the whole dispatch

  // A draw is by default a list of triangles, drawn in order with no culling, depth test or
  // blending.
  u32 vertex_count = 0;
  // One instance is drawn. `instance` is Vulkan's InstanceIndex, which includes the first instance
  // of the draw; OpenGL's gl_InstanceID is the difference between the two.
  u32 instance = 0;
  std::optional<u32> first_instance;  // at most `instance`, and equal to it by default
  u32 width = 0, height = 0;
  bool y_up = false;  // y points up in clip space, as in Direct3D
  std::vector<Attribute> attributes;
  std::vector<Target> targets;

  // The executor supports only the default values of the fields below.
  bool needs_device() const {
    return topology != Topology::Triangles || depth_buffer || samples != 1;
  }
  Topology topology = Topology::Triangles;
  u32 patch_size = 0;
  std::optional<u32> depth_buffer;
  Comparison depth_test = Comparison::Less;
  // A multisampled draw clears every sample to the target's first texel, and resolves into the
  // target by averaging.
  u32 samples = 1;
  u32 sample_mask = ~u32{0};
};

}  // namespace shale::jobs
