// The output language, for a compile that writes source text instead of SPIR-V.
#pragma once

#include "base/integers.h"

namespace shale::target {

enum class SourceLanguage : u8 {
  VulkanGlsl,
  OpenGlGlsl,
  OwnGlsl,  // for OpenGL, in the input's own version and with the input's own declarations
  Msl,
  Hlsl,
};

struct SourceTarget {
  bool is_glsl() const { return language <= SourceLanguage::OwnGlsl; }
  // Whether this is GLSL older than version `desktop`, or GLSL ES older than version `embedded`.
  bool is_glsl_before(u32 desktop, u32 embedded) const {
    return is_glsl() && glsl_version < (is_es ? embedded : desktop);
  }

  SourceLanguage language = SourceLanguage::OpenGlGlsl;
  u32 glsl_version = 0;
  bool is_es = false;
};

}  // namespace shale::target
