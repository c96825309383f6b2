// Chooses the rules by which GLSL is checked, and the form in which it is written.
//
// A GLSL file does not say which API it is for, and an old one may not state its version. So if the
// user names neither, a shader that fails is compiled again under the other API's rules, or as
// desktop GLSL 110 instead of ES 100.
#pragma once

#include <optional>

#include "driver/compile.h"

namespace shale::driver {

// The front end's options for the first attempt to compile the shader.
glsl::Options first_glsl_attempt(const Request& request);
// The options to try after the attempt with `last` has failed, or nothing if none are left.
std::optional<glsl::Options> next_glsl_attempt(const Request& request, glsl::Options last,
                                               const glsl::Dialect& dialect);

// The version and the API of GLSL output, for a GLSL input and for any other input.
GlslForm glsl_form_for(const Request& request, const glsl::Dialect& dialect);
GlslForm glsl_form_for(const Request& request);

}  // namespace shale::driver
