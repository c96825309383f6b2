// The bridge to SPIRV-Cross, which writes GLSL, MSL and HLSL from SPIR-V. Every function here
// throws Refusal if the target cannot express the module.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "source/diagnostic_ids.h"
#include "target/source_target.h"

namespace shale::cross {

struct Refusal {
  std::string message;  // completes "the shader cannot be written as MSL: "
  DiagnosticId id = DiagnosticId::Target;
};

struct Module {
  std::span<const u32> words;
  std::string entry;  // the name of the entry point to write, if the module has several
};

using Target = target::SourceLanguage;

struct GlslOptions {
  Target target = Target::OpenGlGlsl;
  u32 version = 450;
  bool es = false;
  bool compatibility = false;
  bool is_from_opengl = false;  // the input was OpenGL's GLSL, so its interface must keep its names
  bool states_version = true;   // if not, the text has no #version and suits ES 100 and GLSL 110
  bool has_highp = true;        // if not, an ES 100 fragment shader is written without highp
  std::vector<std::string> directives;  // the #extension and #pragma lines to keep
  // For Target::OwnGlsl: the text of the input's own interface declarations, which replace those of
  // SPIRV-Cross, and the names that this text declares.
  std::string declarations;
  std::vector<std::string> declared_names;
};

struct HlslOptions {
  u32 model = 0;  // ten times the Shader Model, or 0 for the earliest that fits
  // The module takes FragCoord.w to be SV_Position.w itself, and not its reciprocal as in Vulkan.
  bool position_has_raw_w = false;
  // Whether the module expects its vertex index and its instance index to include the first vertex
  // and the first instance of the draw. Direct3D's system values do not, so the written HLSL then
  // adds the bases.
  bool adds_base_vertex = false, adds_base_instance = false;
  std::string_view flag_for_16_bit_types;  // for the #error that says when that flag is missing
};

std::string write_glsl(const Module& module, const GlslOptions& options);
// `version` is ten times MSL's version, or 0 for the default. A resource's Binding must be its slot
// in Metal. Its DescriptorSet must be the Metal slot of its sampler, or of the buffer for its
// atomics.
std::string write_msl(const Module& module, u32 version);
std::string write_hlsl(const Module& module, const HlslOptions& options);

// The round-trip check. `read_back` is the SPIR-V from compiling the text that was written for
// `module`. Throws Refusal if it has lost an execution mode or a decoration that affects results.
// OriginUpperLeft is compared only with `compares_origin`.
void check_nothing_is_lost(const Module& module, std::span<const u32> read_back, Target target,
                           bool compares_origin);

}  // namespace shale::cross
