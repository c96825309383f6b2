// What the passes for source output need to know about the input, the target and linked stages.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "target/source_target.h"

namespace shale::legalize::source {

struct Settings {
  target::SourceTarget target;
  bool is_from_hlsl = false;
  // The input is OpenGL's GLSL, so the application finds its uniforms and attributes by name.
  bool is_from_opengl = false;
  u32 entry_point = 0;  // the index of the entry point that will be written

  // Whether the previous stage is linked with this one, so that renaming an input renames its
  // output too.
  bool has_stage_before = false;
  // If the next stage is linked with this one: the names of the inputs that it reads, by location.
  std::optional<std::map<u32, std::string_view>> next_stage_inputs;

  // Whether a local variable of the written GLSL may have this name.
  std::function<bool(std::string_view)> is_free_name;
};

}  // namespace shale::legalize::source
