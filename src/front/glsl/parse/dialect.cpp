#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "base/whole_number.h"
#include "front/glsl/dialect.h"

namespace shale::glsl {

Dialect::Dialect(const Options& options, const Interner& names, Diagnostics& diagnostics)
    : options_(options),
      names_(names),
      diagnostics_(diagnostics),
      version_(options.forced_version.value_or(options.default_version.value_or(Version()))),
      stage_(options.stage) {}

bool Dialect::accepts_directive(std::span<const pp::Token> line, bool is_first) {
  const std::string_view name = spelling(line[0], names_);
  if (name == "version") read_version(line, is_first);
  if (name == "pragma" && line.size() > 1 && spelling(line[1], names_) == "shader_stage")
    read_stage(line);
  if (name == "extension" && line.size() > 1) {
    if (const std::optional<Extension> extension = find_extension(spelling(line[1], names_)))
      named_extensions_.set(*extension);
  }
  return name == "version" || name == "pragma" || name == "extension";
}

void Dialect::read_version(std::span<const pp::Token> line, bool is_first) {
  const Loc loc = line[0].loc;
  if (!is_first)
    diagnostics_.fatal({loc, DiagnosticId::Preprocessor},
                       "#version must come before everything but comments");
  const std::string_view digits = line.size() > 1 ? spelling(line[1], names_) : "";
  const std::string_view profile = line.size() > 2 ? spelling(line[2], names_) : "";
  const u16 number = whole_number<u16>(digits).value_or(0);
  const std::optional<Version> plain = find_version(number, "");
  if (!plain)
    diagnostics_.fatal({loc, DiagnosticId::Preprocessor}, "'{}' is not a version of GLSL", digits);
  if (line.size() > 3)
    diagnostics_.error({line[3].loc, DiagnosticId::Preprocessor}, "unexpected text after #version");
  if (plain->es && profile != (number == 100 ? "" : "es"))
    diagnostics_.fatal({loc, DiagnosticId::Preprocessor},
                       "version {} must be written '#version {}'", number, plain->text());
  if (!find_version(number, profile))
    diagnostics_.fatal({line[2].loc, DiagnosticId::Preprocessor}, "version {} has no profile '{}'",
                       number, profile);
  const Version version = *find_version(number, profile);
  if (version.compatibility && options_.rules == Rules::Vulkan)
    diagnostics_.fatal({line[2].loc, DiagnosticId::Preprocessor},
                       "Vulkan has no compatibility profile");
  version_loc_ = loc;
  if (!options_.forced_version) {
    version_ = version;
  } else if (version.number != version_.number || version.es != version_.es) {
    diagnostics_.warning(loc, "{} makes this version {}",
                         diagnostics_.flag_for(Setting::GlslVersion), version_.text());
  }
  if (!is_glsl_es() || version_.number < 300 || diagnostics_.line_of(loc) == 1) return;
  constexpr std::string_view kFault = "in ES, #version must be on the first line";
  options_.tolerates_nonportable
      ? diagnostics_.portability(loc, kFault, "put the comments after it")
      : diagnostics_.error({loc, DiagnosticId::Preprocessor}, "{}", kFault);
}

void Dialect::read_stage(std::span<const pp::Token> line) {
  const bool well_formed = line.size() == 5 && line[2].is(pp::TokenKind::LeftParen) &&
                           line[4].is(pp::TokenKind::RightParen);
  const std::optional<Stage> stage =
      well_formed ? stage_named(spelling(line[3], names_)) : std::nullopt;
  if (!stage)
    return diagnostics_.error(
        {line[1].loc, DiagnosticId::Preprocessor},
        "expected the name of a stage, as in '#pragma shader_stage(fragment)'");
  if (options_.stage_is_forced) return;
  if (stage_from_pragma_ && stage != stage_)
    diagnostics_.error({line[3].loc, DiagnosticId::Preprocessor},
                       "an earlier pragma names another stage");
  stage_ = stage;
  stage_from_pragma_ = true;
}

bool Dialect::may_be_predefined(std::string_view name) const {
  return name.starts_with("GL_") || name == "__VERSION__" || name == "VULKAN";
}

// Whether the extension's macro is defined. A shader that tests the macro has a fallback path,
// which it must take if the target cannot express the extension.
bool Dialect::advertises(Extension extension, std::string_view spelling) const {
  if (extension == ARB_bindless_texture && options_.target != Target::Nothing) return false;
  constexpr Availability kOnlyInSource =
      with(ANGLE_shader_pixel_local_storage, ARM_shader_framebuffer_fetch_depth_stencil,
           EXT_shader_pixel_local_storage);
  const bool may_stay_source =
      options_.target == Target::Nothing ||
      (options_.rules == Rules::OpenGl && options_.target != Target::OpenGl);
  return is_for(extension, spelling, version_) &&
         (may_stay_source || !kOnlyInSource.extensions.has(extension));
}

std::optional<u32> Dialect::predefined(std::string_view name) {
  constexpr std::string_view kStageMacros[] = {"GL_VERTEX_SHADER",
                                               "GL_TESSELLATION_CONTROL_SHADER",
                                               "GL_TESSELLATION_EVALUATION_SHADER",
                                               "GL_GEOMETRY_SHADER",
                                               "GL_FRAGMENT_SHADER",
                                               "GL_COMPUTE_SHADER",
                                               "GL_RAY_GENERATION_SHADER_EXT",
                                               "GL_INTERSECTION_SHADER_EXT",
                                               "GL_ANY_HIT_SHADER_EXT",
                                               "GL_CLOSEST_HIT_SHADER_EXT",
                                               "GL_MISS_SHADER_EXT",
                                               "GL_CALLABLE_SHADER_EXT",
                                               "GL_TASK_SHADER_EXT",
                                               "GL_MESH_SHADER_EXT"};
  if (name == "__VERSION__") return version_.number;
  if (name == "GL_ES") asks_about_es_ = true;
  const bool is_opengl = rules() == Rules::OpenGl;
  if (name == (is_opengl ? "GL_SPIRV" : "VULKAN"))
    return !is_opengl || options_.target == Target::OpenGl ? std::optional(100U) : std::nullopt;
  const std::optional<Extension> extension = find_extension(name);
  const bool is_stage = !version_.es && stage_ && name == kStageMacros[raw(*stage_)];
  const bool is_profile =
      version_.es ? name == "GL_ES"
                  : version_.number >= 150 &&
                        (name == "GL_core_profile" ||
                         (version_.compatibility && name == "GL_compatibility_profile"));
  const bool has_highp =
      name == "GL_FRAGMENT_PRECISION_HIGH" && (!is_opengl || version_.is_at_least(130, 0));
  return (extension && advertises(*extension, name)) || is_stage || is_profile || has_highp
             ? std::optional(1U)
             : std::nullopt;
}

const char* Dialect::why_reserved(std::string_view name) const {
  if (name == "__LINE__" || name == "__FILE__" || name == "__VERSION__") return "it is predefined";
  // With GL_EXT_spirv_intrinsics a header can implement an extension, and must then define its
  // macro.
  return name.starts_with("GL_") && !names(EXT_spirv_intrinsics)
             ? "names that begin with 'GL_' are reserved"
             : nullptr;
}

}  // namespace shale::glsl
