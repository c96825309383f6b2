#include <algorithm>
#include <charconv>

#include "front/glsl/front_end.h"

namespace shale::glsl {

Dialect::Dialect(const Options& options, const Interner& names, Diagnostics& diagnostics)
    : options_(options),
      names_(names),
      diagnostics_(diagnostics),
      version_(options.forced_version.value_or(Version())),
      stage_(options.stage) {}

bool Dialect::accepts_directive(std::span<const pp::Token> line, bool is_first) {
  const std::string_view name = spelling(line[0], names_);
  if (name == "version") read_version(line, is_first);
  if (name == "pragma" && line.size() > 1 && spelling(line[1], names_) == "shader_stage")
    read_stage(line);
  if (name == "extension" && line.size() > 1 &&
      find_extension(spelling(line[1], names_)) == EXT_spirv_intrinsics)
    may_define_extensions_ = true;
  return name == "version" || name == "pragma" || name == "extension";
}

void Dialect::read_version(std::span<const pp::Token> line, bool is_first) {
  constexpr u16 kDesktop[] = {110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460};
  constexpr u16 kEs[] = {100, 300, 310, 320};
  const Loc loc = line[0].loc;
  if (!is_first) diagnostics_.fatal(loc, "#version must come before everything but comments");
  const std::string_view digits = line.size() > 1 ? spelling(line[1], names_) : "";
  const std::string_view profile = line.size() > 2 ? spelling(line[2], names_) : "";
  Version version;
  const bool is_number =
      std::from_chars(digits.begin(), digits.end(), version.number).ptr == digits.end();
  version.es = std::ranges::count(kEs, version.number) != 0;
  if (!is_number || (!version.es && std::ranges::count(kDesktop, version.number) == 0))
    diagnostics_.fatal(loc, "'{}' is not a version of GLSL", digits);
  if (line.size() > 3) diagnostics_.error(line[3].loc, "unexpected text after #version");
  if (version.es && version.number != 100 && profile != "es")
    diagnostics_.fatal(loc, "version {0} must be written '#version {0} es'", version.number);
  if (!version.es && !profile.empty() && (version.number < 150 || profile != "core")) {
    if (profile == "compatibility")
      diagnostics_.fatal(line[2].loc, "Vulkan has no compatibility profile");
    diagnostics_.fatal(line[2].loc, "version {} has no profile '{}'", version.number, profile);
  }
  version_loc_ = loc;
  if (!options_.forced_version) {
    version_ = version;
  } else if (version.number != version_.number || version.es != version_.es) {
    diagnostics_.warning(loc, "-std makes this version {}{}", version_.number,
                         version_.es ? " es" : "");
  }
}

void Dialect::read_stage(std::span<const pp::Token> line) {
  const bool well_formed = line.size() == 5 && line[2].is(pp::TokenKind::LeftParen) &&
                           line[4].is(pp::TokenKind::RightParen);
  const std::optional<Stage> stage =
      well_formed ? stage_named(spelling(line[3], names_)) : std::nullopt;
  if (!stage)
    return diagnostics_.error(
        line[1].loc, "expected the name of a stage, as in '#pragma shader_stage(fragment)'");
  if (options_.stage_is_forced) return;
  if (stage_from_pragma_ && stage != stage_)
    diagnostics_.error(line[3].loc, "an earlier pragma names another stage");
  stage_ = stage;
  stage_from_pragma_ = true;
}

bool Dialect::may_be_predefined(std::string_view name) const {
  return name.starts_with("GL_") || name == "__VERSION__" || name == "VULKAN";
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
  if (name == "VULKAN") return 100;
  const bool is_extension =
      find_extension(name) && !name.starts_with(version_.es ? "GL_ARB" : "GL_OES");
  const bool is_stage = !version_.es && stage_ && name == kStageMacros[raw(*stage_)];
  const bool is_profile =
      name == (version_.es ? "GL_ES" : "GL_core_profile") && version_.number >= 150;
  return is_extension || is_stage || is_profile || name == "GL_FRAGMENT_PRECISION_HIGH"
             ? std::optional(1U)
             : std::nullopt;
}

const char* Dialect::why_reserved(std::string_view name) const {
  if (name == "__LINE__" || name == "__FILE__" || name == "__VERSION__") return "it is predefined";
  return name.starts_with("GL_") && !may_define_extensions_
             ? "names that begin with 'GL_' are reserved"
             : nullptr;
}

}  // namespace shale::glsl
