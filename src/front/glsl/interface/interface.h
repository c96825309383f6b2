// Turns the shader's global variables into the module's, once the whole shader has been read.
// The steps must run in the order in which they are declared here.
#pragma once

#include <vector>

#include "front/glsl/check/declarations.h"
#include "front/glsl/interface/linker.h"

namespace shale::glsl {

// For Vulkan, a colour that is read from the framebuffer is loaded from an input attachment before
// main runs. In framebuffer_fetch.cpp.
void lower_framebuffer_fetch(ExprBuilder& builder, ShaderInterface& shader);

// Declares OpenGL's uniforms outside of blocks ("loose uniforms") in a form that the target has,
// and returns the uniforms that had to be split. In uniforms.cpp.
std::vector<SplitUniform> declare_loose_uniforms(TypeTable& types, ShaderInterface& shader,
                                                 Linker& linker);

// Declares all other globals, with their sizes, layouts and decorations. In interface.cpp.
void declare_globals(TypeTable& types, const ShaderInterface& shader);

// Assign locations, and transform feedback offsets, to the inputs and outputs. In locations.cpp.
void assign_locations(TypeTable& types, const ShaderInterface& shader, Linker& linker);
void assign_transform_feedback(TypeTable& types, ShaderInterface& shader);

}  // namespace shale::glsl
