#pragma once

#include "driver/compile.h"

// A GLSL file does not say which API it is for, nor, if it is old, which version it is.
namespace shale::driver {

glsl::Options first_reading(const Request& options);
// What to try once `last` has failed, if anything.
std::optional<glsl::Options> next_reading(const Request& options, glsl::Options last,
                                          const glsl::Dialect& dialect);

// For source output in GLSL: of a shader in GLSL, and of any other.
GlslForm glsl_form_for(const Request& options, const glsl::Dialect& dialect);
GlslForm glsl_form_for(const Request& options);

}  // namespace shale::driver
