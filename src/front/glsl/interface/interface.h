#pragma once

#include "front/glsl/check/context.h"

// Turns the shader's global variables into the module's, once all of it has been read. The steps
// come in this order.
namespace shale::glsl {

// framebuffer_fetch.cpp. For Vulkan, what the framebuffer holds comes from input attachments.
void read_back_colours(Context& context);

// uniforms.cpp. Declares the uniforms that are in no block, in a form that the target has.
void declare_loose_uniforms(Context& context);

// interface.cpp
void declare_globals(Context& context);

// locations.cpp
void assign_locations(Context& context);
void assign_transform_feedback(Context& context);

// bindings.cpp. It follows lowering, which finds out what is used.
void assign_bindings(Context& context);

// invert_y.cpp. It follows lowering.
void invert_y(Context& context, u32 entry_function);

// own_declarations.cpp. Fills in what source output takes over from the shader.
void keep_declarations(Context& context, const pp::Output& source);

}  // namespace shale::glsl
