#pragma once

#include <optional>
#include <string_view>

#include "target/stage.h"

namespace shale::driver {

// From a file's name, such as "blur.frag", "blur.FS.glsl" or "blur.frag.opt.glsl".
std::optional<Stage> stage_of_file(std::string_view path);
// Only from the endings that glslc knows, such as "blur.frag" or "blur.frag.glsl".
std::optional<Stage> stage_of_standard_ending(std::string_view path);

}  // namespace shale::driver
