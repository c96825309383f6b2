#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "eval/scalar.h"
#include "ops/ops.h"
#include "source/source_manager.h"

// A dispatch or a draw with all its data, but without its shaders. The executor and a Vulkan
// device take the same one, and change its resources in place.
namespace shale::jobs {

// Thrown for a job or a shader that cannot be run.
struct Refusal {
  std::string message;
  Loc loc = Loc::None;
  u32 stage = 0;  // whose location that is
};

// In memory a bool is a uint, and a 4-bit float takes a byte.
constexpr u32 stored_size(Scalar scalar) {
  return scalar == Scalar::Bool ? 4 : (bit_width(scalar) + 7) / 8;
}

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
  Triple size{};  // the last is the depth, or else counts layers and cube faces
  u32 levels = 1;
  u32 samples = 1;
  // If not zero, `bytes` holds at most this much of each level, and that repeats across the image.
  Triple tile{};
};

// These two are in Vulkan's order.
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

// Between levels it takes the nearest, unless `mip_linear`. The border is transparent black.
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

// Direct3D's registers and OpenGL's binding points count each class on its own, so resources of
// different classes can have one set and number.
enum class BindingClass : u8 { Any, Constants, Texture, ReadOnlyBuffer, Buffer, Image, Sampler };

struct Binding {
  static constexpr u32 kByNameOnly = ~u32{0};
  u32 set = 0;
  u32 binding = 0;
  std::string name;            // finds it for a shader that gave its resource no binding
  std::vector<u32> resources;  // one for each element of an array
  std::optional<u32> sampler;
  BindingClass binding_class = BindingClass::Any;
};

// The address of `target` is put at `offset` of `resource` before the run.
struct Reference {
  u32 resource;
  u32 offset;
  u32 target;
};

// A component of a stage's inputs or outputs: four to a location, and built-ins far above those.
enum class Slot : u32 {};
constexpr Slot slot_at(u32 location, u32 component = 0) { return Slot{location * 4 + component}; }
constexpr u32 kSecondSource = 1 << 16, kFirstBuiltIn = 1 << 17, kBuiltInElements = 64;
constexpr Slot slot_of(spv::BuiltIn built_in) {
  return slot_at(kFirstBuiltIn + raw(built_in) * kBuiltInElements);
}
constexpr std::optional<spv::BuiltIn> built_in_at(Slot slot) {
  if (raw(slot) / 4 < kFirstBuiltIn) return std::nullopt;
  return spv::BuiltIn{(raw(slot) / 4 - kFirstBuiltIn) / kBuiltInElements};
}

// What each vertex gives to the first stage. If that is a fragment shader, Position is among them.
struct Attribute {
  Slot slot;
  u32 resource;
  Format format;
  u32 offset = 0;
  u32 stride = 0;
};

// Where an output of the last stage goes: a texel for each pixel, or else for each vertex. A target
// for FragCoord gets that of each pixel that is not discarded.
struct Target {
  Slot slot;
  u32 resource;
};

enum class Topology : u8 { Points, Lines, Triangles, Patches };

using Specializations = std::map<u32, u64>;

// The attribute or target that has a slot: the nearest one that starts in its location.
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
  bool robust_images = false;  // a texel outside of an image is zero, not undefined

  Triple groups{1, 1, 1};

  // A job can be a small part of a large dispatch or picture. Only the built-in inputs show that.
  Triple first{};                      // the work group or the pixel at which the part starts
  std::optional<Triple> total_groups;  // of the whole dispatch

  // A list of triangles, drawn in order with no culling, depth test or blending.
  u32 vertex_count = 0;
  // One instance is drawn. `instance` is Vulkan's InstanceIndex, which includes the first instance
  // of the draw; OpenGL's gl_InstanceID is the difference between the two.
  u32 instance = 0;
  std::optional<u32> first_instance;  // at most `instance`, and equal to it by default
  u32 width = 0, height = 0;
  bool y_up = false;  // in clip space, as in Direct3D
  std::vector<Attribute> attributes;
  std::vector<Target> targets;

  // Only a device draws with these.
  bool needs_device() const {
    return topology != Topology::Triangles || depth_buffer || samples != 1;
  }
  Topology topology = Topology::Triangles;
  u32 patch_size = 0;
  std::optional<u32> depth_buffer;
  Comparison depth_test = Comparison::Less;
  u32 samples = 1;  // they start as a target's first texel, and it gets their means
  u32 sample_mask = ~u32{0};
};

}  // namespace shale::jobs
