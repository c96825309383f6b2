#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/integers.h"

namespace shale::ir {
class Module;
}

// The bridge to SPIRV-Cross: source and reflection from a module. Each function throws Refusal.
namespace shale::cross {

struct Refusal {
  std::string message;
};

struct Module {
  std::span<const u32> words;
  std::string entry;  // needed only where there are several
};

enum class Target : u8 {
  VulkanGlsl,
  OpenGlGlsl,
  OwnGlsl,  // for OpenGL, under the declarations and directives that the shader came with
  Msl,
  Hlsl,
};

struct GlslOptions {
  Target target = Target::OpenGlGlsl;
  u32 version = 450;
  bool es = false;
  bool compatibility = false;
  bool is_from_opengl = false;  // so the application goes by the interface's names
  bool states_version = true;   // without, the text suits both ES 100 and GLSL 110
  bool has_highp = true;
  std::vector<std::string> directives;
  // For Target::OwnGlsl. They stand in place of those that the module's interface would get.
  std::string declarations;
  std::vector<std::string> declared_names;
};

struct HlslOptions {
  u32 model = 0;                    // ten times the Shader Model, or 0 for the earliest that fits
  bool position_has_raw_w = false;  // FragCoord.w stands for SV_Position.w, not for its reciprocal
  // Whether the module's indices start at the draw's first vertex and instance. Direct3D's do not.
  bool adds_base_vertex = false, adds_base_instance = false;
};

std::string write_glsl(const Module& module, const GlslOptions& options);
// `version` is ten times the language's, or 0 for the usual one. A resource's Binding is its slot
// in Metal, and its DescriptorSet is the slot of its sampler, or of the buffer for its atomics.
std::string write_msl(const Module& module, u32 version);
std::string write_hlsl(const Module& module, const HlslOptions& options);

// Refuses if `read_back`, compiled from the text that was written for `module`, has lost an
// execution mode or a decoration that affects results.
void check_nothing_is_lost(const Module& module, std::span<const u32> read_back, Target target,
                           bool compares_origin);

// JSON. `source` is what the words were written from, and has the initializers of uniforms.
std::string reflect(const Module& module, const ir::Module& source);

}  // namespace shale::cross
