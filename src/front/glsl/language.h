// GLSL's versions and extensions, and which of them a feature needs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "target/stage.h"

namespace shale::glsl {

enum Extension : u8 {
#define EXTENSION(name) name,
#define ALIAS(name, other)
#define IMPLIES(name, other)
#include "front/glsl/extensions.def"
#undef EXTENSION
#undef ALIAS
#undef IMPLIES
  kExtensionCount
};

// `name` includes the prefix "GL_", as does the result of `extension_name`.
std::optional<Extension> find_extension(std::string_view name);
std::string_view extension_name(Extension extension);

class ExtensionSet {
 public:
  constexpr void set(Extension extension, bool on = true) {
    const u64 bit = u64{1} << extension % 64;
    words_[extension / 64] = on ? words_[extension / 64] | bit : words_[extension / 64] & ~bit;
  }
  constexpr bool has(Extension extension) const {
    return (words_[extension / 64] >> extension % 64 & 1) != 0;
  }
  constexpr bool meets(const ExtensionSet& other) const {
    return ((words_[0] & other.words_[0]) | (words_[1] & other.words_[1]) |
            (words_[2] & other.words_[2]) | (words_[3] & other.words_[3])) != 0;
  }

 private:
  static_assert(kExtensionCount < 4 * 64);
  u64 words_[4] = {};
};

constexpr u16 kNever = 0xFFFF;

// Which API's rules a shader is checked by. `Both` is Vulkan's GLSL plus the features that only
// OpenGL's has, such as uniforms outside of blocks.
enum class Rules : u8 { Vulkan, Both, OpenGl };

// Conditions, other than a version or an extension, that a feature can depend on.
namespace variant {
constexpr u8 kVulkan = 1 << 0;
constexpr u8 kOpenGl = 1 << 1;
constexpr u8 kSpirv = 1 << 2;          // the shader becomes SPIR-V
constexpr u8 kLegacy = 1 << 3;         // ES 100, desktop before 420, and the compatibility profile
constexpr u8 kFixedFunction = 1 << 4;  // desktop up to 140, and the compatibility profile
}  // namespace variant

// Which shaders have a feature: those of at least the `desktop` or `es` version, and those that
// enable any one of the `extensions`. It may also be limited to some stages and variants. For
// example:
//
//   since(400, 320, ARB_gpu_shader5).in(stages::kFrag)
struct Availability {
  constexpr Availability in(u16 stage_mask) const {
    return {desktop, es, stage_mask, variants, extensions};
  }
  constexpr Availability only(u8 needed) const {
    return {desktop, es, stage_set, needed, extensions};
  }

  u16 desktop = 0;
  u16 es = 0;
  u16 stage_set = stages::kAll;
  u8 variants = 0;  // all of these `variant` bits must hold
  ExtensionSet extensions;
};

template <class... Extensions>
constexpr Availability since(u16 desktop, u16 es, Extensions... extensions) {
  Availability availability{desktop, es, stages::kAll, 0, {}};
  (availability.extensions.set(extensions), ...);
  return availability;
}
template <class... Extensions>
constexpr Availability with(Extensions... extensions) {
  return since(kNever, kNever, extensions...);
}
constexpr Availability always() { return {}; }

constexpr Availability kInt8Arithmetic = with(EXT_shader_explicit_arithmetic_types_int8);
constexpr Availability kInt16Arithmetic = with(EXT_shader_explicit_arithmetic_types_int16);
constexpr Availability kFloat16Arithmetic = with(EXT_shader_explicit_arithmetic_types_float16);
constexpr Availability kInt64Types =
    with(ARB_gpu_shader_int64, EXT_shader_explicit_arithmetic_types_int64);
constexpr Availability kDoubleTypes =
    since(400, kNever, ARB_gpu_shader_fp64, ARB_vertex_attrib_64bit,
          EXT_shader_explicit_arithmetic_types_float64);
constexpr Availability kExplicitTypes =
    with(EXT_shader_explicit_arithmetic_types_int8, EXT_shader_explicit_arithmetic_types_int16,
         EXT_shader_explicit_arithmetic_types_int32, EXT_shader_explicit_arithmetic_types_int64,
         EXT_shader_explicit_arithmetic_types_float16, EXT_shader_explicit_arithmetic_types_float32,
         EXT_shader_explicit_arithmetic_types_float64);
constexpr Availability k420Pack = since(420, kNever, ARB_shading_language_420pack);
constexpr Availability kGlsl130 = since(130, 300), kArrayValues = since(120, 300);
constexpr Availability kFullIntegers = since(130, 300, EXT_gpu_shader4);
constexpr Availability kVulkanOnly = always().only(variant::kVulkan);
constexpr Availability kFixedFunction = always().only(variant::kFixedFunction);
constexpr Availability kAtomicCounters =
    since(420, 310, ARB_shader_atomic_counters).only(variant::kOpenGl);
constexpr Availability kFramebufferFetch =
    with(EXT_shader_framebuffer_fetch, EXT_shader_framebuffer_fetch_non_coherent)
        .in(stages::kFrag)
        .only(variant::kOpenGl);

struct Version {
  bool is_at_least(u16 desktop, u16 embedded) const { return number >= (es ? embedded : desktop); }
  bool suits_vulkan() const { return is_at_least(140, 310) && !compatibility; }
  // The version as `#version` spells it, such as "310 es".
  std::string text() const;
  bool operator==(const Version&) const = default;

  u16 number = 0;
  bool es = false;
  bool compatibility = false;
};

// The version that `#version NUMBER PROFILE` names, or nothing if there is no such version.
std::optional<Version> find_version(u16 number, std::string_view profile);
// Whether the extension, when named by `spelling`, exists in the version's family: ES or desktop.
bool is_for(Extension extension, std::string_view spelling, Version version);

// The language of one shader: its version, its stage, its API's rules and the enabled extensions.
struct Language {
  Language(Version number, Stage of_stage, Rules chosen, bool makes_spirv);

  bool is(u8 wanted) const { return (variants & wanted) == wanted; }
  // Whether the shader follows OpenGL's rules alone. Every rule of its version is then enforced, as
  // a driver would enforce it.
  bool is_opengl() const { return !is(variant::kVulkan); }
  bool has(Extension extension) const { return extensions.has(extension); }
  bool in(u16 stage_mask) const { return (stages::of(stage) & stage_mask) != 0; }
  bool has_in_some_stage(const Availability& feature) const {
    return (version.is_at_least(feature.desktop, feature.es) ||
            extensions.meets(feature.extensions)) &&
           is(feature.variants);
  }
  bool has(const Availability& feature) const {
    return in(feature.stage_set) && has_in_some_stage(feature);
  }
  // Says why a feature is missing, as the end of a sentence: "needs ..." or "cannot be used ...".
  std::string explain(const Availability& feature) const;
  // Also enables or disables the extensions that this one implies.
  void set_extension(Extension extension, bool on);

  Version version;
  Stage stage;
  u8 variants = 0;
  ExtensionSet extensions;
};

}  // namespace shale::glsl
