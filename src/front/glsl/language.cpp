#include "front/glsl/language.h"

#include <algorithm>
#include <utility>

#include "base/name_table.h"
#include "base/text.h"

namespace shale::glsl {
namespace {

struct ExtensionRow {
  std::string_view name;
  Extension extension;
};

constexpr ExtensionRow kExtensions[] = {
#define EXTENSION(name) {"GL_" #name, name},
#define ALIAS(name, other) {"GL_" #name, other},
#define IMPLIES(name, other)
#include "front/glsl/extensions.def"
#undef EXTENSION
#undef ALIAS
#undef IMPLIES
};
constexpr NameTable kExtensionTable(kExtensions);

constexpr std::pair<Extension, Extension> kImplications[] = {
#define EXTENSION(name)
#define ALIAS(name, other)
#define IMPLIES(name, other) {name, other},
#include "front/glsl/extensions.def"
};

}  // namespace

std::optional<Extension> find_extension(std::string_view name) {
  const ExtensionRow* row = kExtensionTable.find(name);
  return row != nullptr ? std::optional(row->extension) : std::nullopt;
}

std::string_view extension_name(Extension extension) { return kExtensions[extension].name; }

std::string Version::text() const {
  return formatted("{}{}", number,
                   es && number != 100 ? " es"
                   : compatibility     ? " compatibility"
                                       : "");
}

std::optional<Version> find_version(u16 number, std::string_view profile) {
  constexpr u16 kDesktop[] = {110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460};
  constexpr u16 kEs[] = {100, 300, 310, 320};
  const Version version{number, std::ranges::count(kEs, number) != 0, profile == "compatibility"};
  const bool exists = version.es
                          ? profile.empty() || profile == "es"
                          : std::ranges::count(kDesktop, number) != 0 &&
                                (profile.empty() ||
                                 (number >= 150 && (profile == "core" || version.compatibility)));
  return exists ? std::optional(version) : std::nullopt;
}

bool is_for(Extension extension, std::string_view spelling, Version version) {
  constexpr Availability kOnlyEs =
      with(ANDROID_extension_pack_es31a, ARM_shader_framebuffer_fetch,
           ARM_shader_framebuffer_fetch_depth_stencil, EXT_YUV_target,
           EXT_shader_pixel_local_storage, NV_image_formats, NV_shader_noperspective_interpolation,
           EXT_conservative_depth, EXT_draw_buffers, EXT_frag_depth, EXT_primitive_bounding_box,
           EXT_separate_shader_objects, EXT_shader_texture_lod, EXT_shadow_samplers);
  constexpr Availability kOnlyDesktop = with(EXT_draw_instanced, EXT_gpu_shader4, EXT_texture_array,
                                             NV_desktop_lowp_mediump, NV_gpu_shader5);
  const bool is_foreign = version.es
                              ? spelling.starts_with("GL_ARB") || spelling.starts_with("GL_AMD")
                              : spelling.starts_with("GL_OES") || spelling.starts_with("GL_ANGLE");
  return !is_foreign && !(version.es ? kOnlyDesktop : kOnlyEs).extensions.has(extension);
}

Language::Language(Version number, Stage of_stage, Rules chosen, bool makes_spirv)
    : version(number), stage(of_stage) {
  if (chosen != Rules::OpenGl) variants |= variant::kVulkan;
  if (chosen != Rules::Vulkan) variants |= variant::kOpenGl;
  if (makes_spirv) variants |= variant::kSpirv;
  if (!version.is_at_least(420, 300) || version.compatibility) variants |= variant::kLegacy;
  if (is(variant::kOpenGl) && !version.es && (version.number <= 140 || version.compatibility))
    variants |= variant::kFixedFunction;
  // Desktop drivers enable rectangle textures by default, even in versions before they became core.
  if (!version.es) extensions.set(ARB_texture_rectangle);
}

void Language::set_extension(Extension extension, bool on) {
  extensions.set(extension, on);
  for (const auto& [cause, effect] : kImplications) {
    if (cause == extension) set_extension(effect, on);
  }
}

std::string Language::explain(const Availability& feature) const {
  if (!in(feature.stage_set))
    return formatted("cannot be used in {} shaders", info(stage).description);
  const u32 lacked = feature.variants & ~u32{variants};
  if ((lacked & variant::kVulkan) != 0) return "is only in GLSL for Vulkan";
  if ((lacked & variant::kOpenGl) != 0) return "is not in GLSL for Vulkan";
  if ((lacked & variant::kSpirv) != 0) return "is only in GLSL that becomes SPIR-V";
  if (lacked != 0 && version.es)
    return lacked == variant::kLegacy ? "is gone from #version 300 es on"
                                      : "cannot be used in GLSL ES";
  if (lacked != 0)
    return is(variant::kOpenGl) ? "needs the compatibility profile" : "is not in GLSL for Vulkan";
  const u16 number = version.es ? feature.es : feature.desktop;
  std::string ways =
      number == kNever ? "" : formatted("#version {}{}", number, version.es ? " es" : "");
  for (u8 i = 0; i < kExtensionCount; ++i) {
    const std::string_view name = extension_name(Extension{i});
    if (!feature.extensions.has(Extension{i}) || !is_for(Extension{i}, name, version)) continue;
    ways += formatted("{}#extension {}", ways.empty() ? "" : " or ", name);
  }
  return ways.empty() ? formatted("cannot be used in {}", version.es ? "GLSL ES" : "desktop GLSL")
                      : "needs " + ways;
}

}  // namespace shale::glsl
