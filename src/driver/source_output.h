// The last step of source output: translates the SPIR-V that legalize/source has prepared into
// GLSL, HLSL or MSL, and checks the text.
#pragma once

#include <optional>
#include <string>

#include "bridge/spirv_cross/cross.h"
#include "driver/compile.h"

namespace shale::driver {

// Replaces the words of a result for Product::Source with its text, or adds an error to the result.
void cross_compile(const std::string& path, const Request& request, Result& result);

std::optional<shale::Stage> stage_of(const cross::Module& module);

// Compiles GLSL that shale wrote for `form`, by the rules that a strict driver would apply.
Result read_written_glsl(const std::string& path, const std::string& text, const GlslForm& form,
                         Request request);

}  // namespace shale::driver
