// Writes GLSL, checks it by compiling it again, and preserves what WebGL 1 and old OpenGL ES
// devices need.
#pragma once

#include <string>

#include "driver/compile.h"

namespace shale::driver {

// Returns the GLSL for `result.words`. If it has to compile the source again under Vulkan's rules,
// it replaces `result`. Throws cross::Refusal.
std::string write_checked_glsl(const std::string& path, const Request& request, Result& result);

// `read_back` is the result of compiling text that shale wrote. If it has an error, this throws a
// cross::Refusal that quotes the first one.
void refuse_on_error(const Result& read_back);

}  // namespace shale::driver
