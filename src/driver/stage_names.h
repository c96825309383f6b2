// Tells a shader's stage from the ending of its file's name.
#pragma once

#include <optional>
#include <string_view>

#include "target/stage.h"

namespace shale::driver {

// Knows all the endings in common use, as in "blur.frag", "blur.FS.glsl" or "blur.frag.opt.glsl".
std::optional<Stage> stage_of_file(std::string_view path);
// Knows only the endings that glslc does, as in "blur.frag" or "blur.frag.glsl".
std::optional<Stage> stage_of_standard_ending(std::string_view path);

}  // namespace shale::driver
