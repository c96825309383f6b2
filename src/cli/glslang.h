#pragma once

#include "options/arguments.h"

namespace shale::cli {

// Throws UsageError.
Invocation parse_glslang_arguments(std::span<const std::string_view> arguments);

// glslang ends with 1 for wrong usage and 2 for a fault in a shader.
constexpr int as_glslang_exit_code(int code) {
  return code == kSuccess ? code : code == kShaderFault ? 2 : 1;
}

}  // namespace shale::cli
