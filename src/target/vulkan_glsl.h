// The user's choices about how a GLSL shader maps to Vulkan. legalize/vulkan/glsl_* applies them.
#pragma once

#include "target/vulkan_binding_bases.h"

namespace shale::target {

struct VulkanGlslSettings {
  BindingBases bases;
  u32 default_set = 0;  // for resources that state no set
  // If set, the default uniform block gets its binding in declaration order, at its first member,
  // as in glslang. Otherwise it is bound after all other resources.
  bool binds_default_block_in_order = false;
  bool combine_samplers = false;  // every texture becomes a combined image sampler
  bool inverts_y = false;         // negates gl_Position.y in vertex, evaluation and geometry stages
  // If set, gl_InstanceID means gl_InstanceIndex, as in glslang's relaxed rules. Otherwise it
  // counts from 0 in every draw, as in OpenGL.
  bool instance_id_counts_base_instance = false;
};

}  // namespace shale::target
