// Finds the extensions and declarations that a module's GLSL needs and SPIRV-Cross leaves out.
#pragma once

#include "bridge/spirv_cross/cross.h"
#include "bridge/spirv_cross/module_index.h"

namespace shale::cross {

struct HeaderAdditions {
  std::vector<std::string> extensions;
  std::vector<std::string> declarations;
  std::string main_attributes;
  bool has_precise = false;
};

// Throws Refusal if the version of GLSL has no way to state something.
HeaderAdditions header_additions(const ModuleIndex& module, const GlslOptions& options);

}  // namespace shale::cross
