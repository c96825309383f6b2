#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "job/specialized.h"

// What a shader needs from a job and what it gives back: its resources, inputs and outputs. Both
// the executor and the Vulkan bridge bind jobs by this description.
namespace shale::exec {

// Nearly every file of the executor uses the job types.
using namespace jobs;

enum class DescriptorKind : u8 {
  UniformBuffer,
  StorageBuffer,
  Texture,
  CombinedTexture,  // a texture together with its sampler
  StorageImage,
  Sampler,
  PushConstants,
  Uniform,  // an OpenGL uniform that is in no block
};

// A resource that an entry point's code uses, and that a job must therefore provide.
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
  // The name to show in messages. A descriptor with no name is shown by its set and binding.
  std::string label() const { return names.empty() ? place() : names[0]; }
  // The set and the binding as text, such as "0.1", or "push" for push constants.
  std::string place() const;
  // `place()` with the letter of Direct3D's register class, such as "0.t1".
  std::string register_place() const;
  std::string exact_place() const { return shares_binding ? register_place() : place(); }
  // Such as "storage buffer" or "2D texture".
  std::string kind_text() const;

  ir::Value variable;
  DescriptorKind kind = DescriptorKind::UniformBuffer;
  std::vector<std::string> names;  // the variable's, its block's, and a sole member's
  u32 set = 0;
  u32 binding = 0;
  BindingClass binding_class = BindingClass::Any;
  // The compiler chose the binding, so a job may bind the resource by name.
  bool binding_assigned = false;
  bool is_register = false;     // the binding may be a Direct3D register
  bool shares_binding = false;  // another resource has the same set and binding
  bool is_array = false;
  u32 count = 1;  // the array's length, or 0 if it is unsized
  bool is_written = false;
  bool is_compared = false;  // sampled with a depth comparison
  // The most channels that the bound image may have, which is the fewest that any write supplies.
  u32 most_channels = 4;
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
  // The executor ignores these: it has one sample for each pixel, and computes in 32 bits.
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

// The scalars of a buffer's block. `fixed` has those before a runtime array, and `element` those of
// one element of that array.
struct BlockFields {
  // Returns the type that all the scalars have, or uint if they differ.
  Scalar common_scalar() const;

  Specialized::Fields fixed, element;
  u32 fixed_size = 0;
  u32 array_offset = 0;
  u32 stride = 0;  // 0 if there is no runtime array
  std::string array_name;
};

// One entry point of a module.
struct Stage {
  const ir::Module* module;
  const ir::EntryPoint* entry;
};

// Finds what the entry point uses. Throws Refusal for a stage or a resource that cannot be run.
// `for_device` also allows the tessellation and geometry stages, which only a Vulkan device runs.
Interface interface_of(const Specialized& constants, const ir::EntryPoint& entry,
                       bool for_device = false);
// Flattens a block into its scalars. With `with_names`, each gets a path that starts with `name`.
BlockFields fields_of(const Specialized& constants, ir::TypeId type, ir::LayoutId layout,
                      const std::string& name, bool with_names);

std::vector<SpecConstant> spec_constants_of(const ir::Module& module);

// Adds a full-screen triangle, for a fragment shader that runs alone. In pixels, its corners are
// (0, 0), (0, 2 * height) and (2 * width, 0). The last two are swapped to make it back-facing.
void add_full_screen_triangle(Job& job, double depth, bool faces_front);

// Whether variables of these two classes, at the same set and binding, are views of one resource. A
// texture and a sampler are the halves of a combined texture. A read-only and a writable buffer are
// different resources only if the bindings are Direct3D's registers.
bool are_one_resource(BindingClass a, BindingClass b, bool are_registers);
// Whether two descriptors have the same set and binding, but are different resources.
bool are_distinct_at_one_binding(const Descriptor& a, const Descriptor& b);
// Sets `is_register` and `shares_binding` within one shader.
void find_shared_bindings(const ir::Module& module, std::vector<Descriptor>& descriptors);
// Sets `shares_binding` between the stages of a draw.
void find_shared_bindings(std::deque<Interface>& stages);

// Returns the job's binding for the descriptor, or nullptr.
const Binding* find_binding(const Job& job, const Descriptor& descriptor);
// Throws Refusal unless the job binds every resource that the shader needs, each with a suitable
// format and dimensions.
void check_bindings(const Job& job, const Interface& interface);

// Returns the texel format for a format that the shader declares, or nothing for Unknown. Packed
// formats are widened to 16 bits for each channel.
std::optional<Format> format_of(spv::ImageFormat format);

}  // namespace shale::exec
