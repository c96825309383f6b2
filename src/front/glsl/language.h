#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "front/tree/stage.h"

// Versions, extensions, and which of them have a feature.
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

// With its "GL_".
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
            (words_[2] & other.words_[2])) != 0;
  }

 private:
  static_assert(kExtensionCount <= 3 * 64);
  u64 words_[3] = {};
};

constexpr u16 kNever = 0xFFFF;

// A feature is there from a version on, or with any of some extensions, in some stages.
struct Availability {
  constexpr Availability in(u16 stage_mask) const { return {desktop, es, stage_mask, extensions}; }

  u16 desktop = 0;
  u16 es = 0;
  u16 stage_set = stages::kAll;
  ExtensionSet extensions;
};

template <class... Extensions>
constexpr Availability since(u16 desktop, u16 es, Extensions... extensions) {
  Availability availability{desktop, es, stages::kAll, {}};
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

struct Version {
  u16 number = 0;
  bool es = false;
};

struct Language {
  bool has(Extension extension) const { return extensions.has(extension); }
  bool in(u16 stage_mask) const { return (stages::of(stage) & stage_mask) != 0; }
  bool has_in_some_stage(const Availability& feature) const {
    return version.number >= (version.es ? feature.es : feature.desktop) ||
           extensions.meets(feature.extensions);
  }
  bool has(const Availability& feature) const {
    return in(feature.stage_set) && has_in_some_stage(feature);
  }
  // The rest of a sentence about a feature that is missing: "needs ..." or "cannot be used ...".
  std::string explain(const Availability& feature) const;
  // With those that it implies.
  void set_extension(Extension extension, bool on);

  Version version;
  Stage stage = Stage::Vertex;
  ExtensionSet extensions;
};

}  // namespace shale::glsl
