#pragma once

#include "front/glsl/context.h"

// Turns the shader's global variables into the module's, once all of it has been read.
namespace shale::glsl {

// interface.cpp
void declare_globals(Context& context);

// locations.cpp. Both follow declare_globals.
void assign_locations(Context& context);
void assign_transform_feedback(Context& context);

// bindings.cpp. It follows lowering, which finds out what is used.
void assign_bindings(Context& context);

}  // namespace shale::glsl
