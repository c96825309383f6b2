// GLSL output repeats the shader's own declarations of its interface, so that they stay the same in
// every detail. This collects their text.
#pragma once

#include <span>
#include <vector>

#include "front/common/pp/preprocess.h"
#include "front/glsl/front_end.h"

namespace shale::glsl {

// A declaration at global scope, other than a function.
struct GlobalDeclaration {
  std::span<const pp::Token> tokens;
  std::vector<Name> names;  // the names that it declares
  bool is_interface;        // the application or another stage can observe it
};

// Keeps the declarations of the interface, and the constants and structs that they refer to.
SourceDeclarations collect_source_declarations(const pp::Output& source, const Interner& names,
                                               std::span<const GlobalDeclaration> declarations,
                                               bool has_pixel_local_planes);

}  // namespace shale::glsl
