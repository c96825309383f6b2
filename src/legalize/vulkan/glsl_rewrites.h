// The rewrites of a lowered GLSL shader that Vulkan or one of the user's settings requires.
#pragma once

#include "ir/module.h"

namespace shale::legalize::vulkan {

// Negates gl_Position.y wherever a vertex leaves the shader, however the shader wrote it. Does
// nothing if the shader never writes its gl_PerVertex block, or has an array of those blocks.
void invert_glsl_position(ir::Module& module);

// Vulkan has no InstanceId in a vertex shader, and its InstanceIndex starts at the first instance
// of the draw. With `subtracts_base`, gl_InstanceID becomes InstanceIndex - BaseInstance, which
// starts at 0 as in OpenGL; otherwise it becomes InstanceIndex.
void replace_instance_id(ir::Module& module, bool subtracts_base);

// Makes each texture a combined image sampler, and drops the samplers that were paired with it:
// `texture(sampler2D(t, s), uv)` becomes `texture(t, uv)`. Calls that take opaque types must have
// been inlined, and bindings must not have been assigned yet.
void combine_glsl_samplers(ir::Module& module);

}  // namespace shale::legalize::vulkan
