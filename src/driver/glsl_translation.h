// Takes preprocessed GLSL to IR that is ready for the passes: checks, lowers and legalizes it.
#pragma once

#include <memory>

#include "driver/request.h"
#include "front/glsl/front_end.h"

namespace shale::driver {

// What a compile keeps of GLSL's front end besides the module.
struct GlslTranslation {
  std::shared_ptr<const glsl::Linkage> linkage;  // with this stage and its bindings added
  glsl::SourceDeclarations source;
};

// `options` are the request's, with the rules and the target that were chosen for this attempt.
// Errors go to `diagnostics`, and leave the module unusable.
GlslTranslation translate_glsl(const pp::Output& tokens, const glsl::Dialect& dialect,
                               const glsl::Options& options, const Request& request,
                               Interner& names, Diagnostics& diagnostics, ir::Module& module);

}  // namespace shale::driver
