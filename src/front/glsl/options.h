#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "front/glsl/language.h"
#include "source/source_manager.h"
#include "target/vulkan_binding_bases.h"

namespace shale::glsl {

using target::BindingClass;

struct Linkage;

// Of the block that OpenGL's loose uniforms go into for Vulkan.
constexpr std::string_view kDefaultBlockName = "gl_DefaultUniformBlock";

// What the module is for.
enum class Target : u8 {
  Vulkan,
  OpenGl,
  OtherGlsl,  // source for OpenGL, in another version than the shader's
  SameGlsl,   // source for OpenGL under the shader's own declarations, so no block needs a layout
  Nothing,    // the shader is only checked, and needs no `main`
};

struct Options {
  std::optional<Stage> stage;    // else from `#pragma shader_stage`
  bool stage_is_forced = false;  // even over the pragma
  std::optional<Version> forced_version;
  std::optional<Version> default_version;   // for a shader with no #version
  bool warns_of_desktop_reading = false;    // the shader may be meant for ES, but failed as that
  bool warns_of_lost_initializers = false;  // of uniforms; the executor keeps them
  bool only_checks = false;     // nothing is written, so what only source can carry is no error
  Rules rules = Rules::Vulkan;  // `Both` gives way to OpenGL's in a version that Vulkan lacks
  Target target = Target::Vulkan;
  bool forgives = false;             // with a warning, what desktop OpenGL drivers let pass
  std::string entry_point = "main";  // what `main` is called in the module
  bool assign_bindings = false;
  bool assign_locations = false;
  // The block of loose uniforms is numbered where the first is declared, as in glslang; else last.
  bool binds_default_block_in_order = false;
  bool may_raise_spirv_version = false;  // no target is named
  bool keep_unused_bindings = false;
  bool keep_unused_inputs = false;
  bool combine_samplers = false;  // every texture is a combined image sampler, and samplers go
  bool inverts_y = false;         // of gl_Position, in the vertex, evaluation and geometry stages
  target::BindingBases bases;
  u32 default_set = 0;  // for resources with no `set`
  bool for_optimizer = false;
  bool names = false;
  bool names_values =
      false;  // every local stays a variable, so that its values can be named after it
  // Tells which declarations of floats and samplers to read as if they said mediump.
  std::function<bool(Loc)> is_relaxed;
  // Of the stages before this one, or of a shader of the same stage that it is compared with.
  // Only with one, which may be empty, does the shader tell its own.
  std::shared_ptr<const Linkage> linkage;
};

}  // namespace shale::glsl
