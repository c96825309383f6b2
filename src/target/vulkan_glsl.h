// The user's choices about how a GLSL shader maps to Vulkan. legalize/vulkan/glsl_* applies them.
#pragma once

#include "target/vulkan_binding_bases.h"

namespace shale::target {

struct VulkanGlslSettings {
  BindingBases bases;
  u32 default_set = 0;  // for resources that state no set
  // The block of loose uniforms is numbered where its first member is declared, as in glslang.
  // Otherwise it is numbered after all other resources.
  bool binds_default_block_in_order = false;
  bool combine_samplers = false;  // every texture becomes a combined image sampler
  bool inverts_y = false;         // of gl_Position, in the vertex, evaluation and geometry stages
  // gl_InstanceID means gl_InstanceIndex, as in glslang's relaxed rules. Otherwise it counts from
  // 0 in every draw, as in OpenGL.
  bool instance_id_counts_base_instance = false;
};

}  // namespace shale::target
