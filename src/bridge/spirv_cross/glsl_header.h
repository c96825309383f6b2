#pragma once

#include "bridge/spirv_cross/cross.h"
#include "bridge/spirv_cross/module_index.h"

namespace shale::cross {

// What a module's GLSL must state, and SPIRV-Cross leaves out.
struct HeaderAdditions {
  std::vector<std::string> extensions;
  std::vector<std::string> declarations;
  std::string main_attributes;
  bool has_precise = false;
};

// Throws Refusal.
HeaderAdditions header_additions(const ModuleIndex& module, const GlslOptions& options);

}  // namespace shale::cross
