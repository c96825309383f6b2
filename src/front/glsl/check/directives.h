// What `#extension` and `#pragma` lines do. A line is given as its tokens after the `#`.
#pragma once

#include <span>

#include "front/common/pp/token.h"
#include "front/glsl/check/attributes.h"

namespace shale::glsl {

void apply_extension(Environment& env, TypeTable& types, std::span<const pp::Token> line,
                     bool is_before_code);
// An unknown pragma is ignored.
void apply_pragma(Environment& env, ir::Module& module, StageLayout& stage, LoopPragmas& loops,
                  std::span<const pp::Token> line);

}  // namespace shale::glsl
