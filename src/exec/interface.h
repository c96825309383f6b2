#pragma once

#include <deque>

#include "job/specialized.h"

namespace shale::exec {

// The executor speaks of jobs and their resources throughout.
using namespace jobs;

enum class DescriptorKind : u8 {
  UniformBuffer,
  StorageBuffer,
  Texture,
  CombinedTexture,  // with its sampler
  StorageImage,
  Sampler,
  PushConstants,
  Uniform,  // outside of any block, as OpenGL has them
};

// Something that the code of an entry point uses and a job must provide.
struct Descriptor {
  bool is_memory() const {
    return kind <= DescriptorKind::StorageBuffer || kind >= DescriptorKind::PushConstants;
  }
  bool is_image() const { return !is_memory() && kind != DescriptorKind::Sampler; }
  bool is_texel_buffer() const { return is_image() && shape.dim == spv::Dim::Buffer; }
  bool has_sampler() const {
    return kind == DescriptorKind::Sampler ||
           (kind == DescriptorKind::CombinedTexture && !is_texel_buffer());
  }
  // The first of its names, or else its place.
  std::string label() const { return names.empty() ? place() : names[0]; }
  // "0.1", "push".
  std::string place() const;
  // With the letter of its class: "0.t1".
  std::string register_place() const;
  std::string exact_place() const { return shares_place ? register_place() : place(); }
  // "storage buffer", "2D texture".
  std::string kind_text() const;

  ir::Value variable;
  DescriptorKind kind = DescriptorKind::UniformBuffer;
  std::vector<std::string> names;  // the variable's, the block's, its only member's
  u32 set = 0;
  u32 binding = 0;
  BindingClass binding_class = BindingClass::Any;
  bool binding_assigned = false;
  bool is_register = false;   // its binding may stand for a register of Direct3D
  bool shares_place = false;  // with a different resource, of another class
  bool is_array = false;
  u32 count = 1;  // 0 for as many as the job has
  bool is_written = false;
  bool is_compared = false;            // with a depth
  u32 most_channels = 4;               // a write must give every channel that the image has
  ir::TypeId type = ir::TypeId::None;  // of one element
  ir::LayoutId layout = ir::LayoutId::None;
  ir::ImageShape shape;
  Scalar sampled = Scalar::None;
};

// A scalar or a vector among a stage's inputs or outputs.
struct Varying {
  u32 words() const { return format.channels * words_of(format.scalar); }

  std::string name;
  Slot slot{};
  Format format;
  ir::Value variable;
  u32 first_word = 0;  // within the variable
  bool is_flat = false;
  bool has_perspective = true;
  // These change nothing in the executor, which has one sample and computes in 32 bits.
  bool is_centroid = false, is_per_sample = false, is_invariant = false, is_relaxed = false;
};

struct SpecConstant {
  std::string name;
  u32 id;
  Scalar scalar;
  u64 default_bits;
};

struct Interface {
  spv::ExecutionModel model = spv::ExecutionModel::GLCompute;
  std::vector<Descriptor> descriptors;
  std::vector<Varying> inputs, outputs;
  Triple group_size{1, 1, 1};
  bool writes_through_references = false;
};

// The scalars of a block. Those of `element` repeat to the end of the buffer.
struct BlockFields {
  // The one type of all of them, or else uint.
  Scalar common_scalar() const;

  Specialized::Fields fixed, element;
  u32 fixed_size = 0;
  u32 array_offset = 0;
  u32 stride = 0;  // 0 with no runtime array
  std::string array_name;
};

// One entry point of a module.
struct Stage {
  const ir::Module* module;
  const ir::EntryPoint* entry;
};

// These throw Refusal; the first also for a stage that the executor, or a device, does not run.
Interface interface_of(const Specialized& constants, const ir::EntryPoint& entry,
                       bool for_device = false);
BlockFields fields_of(const Specialized& constants, ir::TypeId type, ir::LayoutId layout,
                      const std::string& name, bool with_names);

std::vector<SpecConstant> spec_constants_of(const ir::Module& module);

// Gives a fragment shader that runs alone one triangle over the whole target. Its corners are at
// (0, 0), at twice the height and at twice the width; the last two swap to show its back.
void cover_target(Job& job, double depth, bool faces_front);

// Whether variables of these classes are one resource if they have one place. A texture and a
// sampler are the halves of a combined one. Only registers tell read-only buffers from others.
bool are_one_resource(BindingClass a, BindingClass b, bool are_registers);
// Whether they have one place, and are different resources all the same.
bool are_apart(const Descriptor& a, const Descriptor& b);
// Sets `is_register` and `shares_place` within one shader.
void find_shared_places(const ir::Module& module, std::vector<Descriptor>& descriptors);
// Sets `shares_place` between the stages of a draw.
void find_shared_places(std::deque<Interface>& stages);

// What the job binds to it, or nullptr.
const Binding* find_binding(const Job& job, const Descriptor& descriptor);
// Throws Refusal unless the job has all that the shader needs, in shapes that fit.
void check_bindings(const Job& job, const Interface& interface);

// The texels that a format declared in the shader has; none for Unknown. Packed ones are widened.
std::optional<Format> format_of(spv::ImageFormat format);

}  // namespace shale::exec
