// The settings of the GLSL front end.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "front/glsl/language.h"
#include "ir/spec_constants.h"
#include "source/source_manager.h"

namespace shale::glsl {

struct Linkage;

// For Vulkan, OpenGL's uniforms outside of blocks ("loose uniforms") go into a block of this name.
constexpr std::string_view kDefaultBlockName = "gl_DefaultUniformBlock";

// What the module will become.
enum class Target : u8 {
  Vulkan,     // SPIR-V for Vulkan, or source translated from that SPIR-V
  OpenGl,     // SPIR-V for OpenGL
  OtherGlsl,  // GLSL for OpenGL, in a version other than the shader's
  SameGlsl,   // GLSL for OpenGL that copies the shader's declarations, so blocks need no offsets
  Nothing,    // the shader is only checked, and needs no `main`
};

struct Options {
  std::optional<Stage> stage;    // `#pragma shader_stage` overrides it
  bool stage_is_forced = false;  // `stage` wins over the pragma
  std::optional<Version> forced_version;
  std::optional<Version> default_version;  // for a shader with no #version
  // Warn that the shader, which has no #version, failed as ES 100 and is now read as desktop GLSL.
  bool warns_of_desktop_fallback = false;
  bool warns_of_lost_initializers = false;  // of uniforms; only the executor applies them
  bool only_checks = false;     // nothing is written, so features that SPIR-V lacks are no error
  Rules rules = Rules::Vulkan;  // `Both` falls back to OpenGl in a version that Vulkan lacks
  Target target = Target::Vulkan;
  bool tolerates_nonportable = false;  // faults that real drivers accept are only warnings
  std::string entry_point = "main";    // what `main` is called in the module
  bool assign_bindings = false;        // a resource need not state its binding
  bool assign_locations = false;  // an input, an output or a uniform need not state its location
  bool may_raise_spirv_version = false;  // the user has named no target version
  bool keep_unused_bindings = false;
  bool keep_unused_inputs = false;
  bool for_optimizer = false;  // the optimizer will run, so unused declarations need not be kept
  bool names = false;          // keep the names of locals and parameters
  bool names_values = false;   // every local stays a variable, so its values can be named after it
  ir::SpecializeHook specialize;
  // Given a source location, tells whether to treat the float or sampler declared there as mediump.
  std::function<bool(Loc)> is_relaxed;
  // The stages before this one, or a shader of the same stage that this one is compared with.
  // CheckedShader::linkage is filled only if this is set, so the first stage passes an empty one.
  std::shared_ptr<const Linkage> linkage;
};

}  // namespace shale::glsl
