#pragma once

#include "bridge/spirv_cross/cross.h"
#include "driver/compile.h"

namespace shale::driver {

// Turns the words of a result for Product::Source or Product::Reflection into its text.
void cross_compile(const std::string& path, const Request& options, Result& result);

std::optional<shale::Stage> stage_of(const cross::Module& module);

// Compiles GLSL that was written for `form` as a strict driver would.
Result read_written_glsl(const std::string& path, const std::string& text, const GlslForm& form,
                         Request options);

}  // namespace shale::driver
