#pragma once

#include "bridge/spirv_cross/module_index.h"

namespace shale::cross {

// A module that SPIRV-Cross can parse whatever the original used: its declarations under their own
// ids, with no code, and without the types and constants that are newer than SPIRV-Cross.
struct InterfaceOnly {
  std::vector<u32> words;
  // Floats with an encoding are integers of their width there. These are their GLSL names.
  struct FloatNames {
    std::string_view scalar, vector;
  };
  std::map<u32, FloatNames> encoded_floats;
};

// Throws Refusal if a resource, an input or an output would be left out.
InterfaceOnly interface_of(const ModuleIndex& module, std::span<const u32> words);

}  // namespace shale::cross
