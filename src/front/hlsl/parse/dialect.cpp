#include "front/hlsl/parse/dialect.h"

#include <algorithm>

#include "front/hlsl/parse/diagnostic_pragmas.h"
#include "front/hlsl/parse/supplied_headers.h"

namespace shale::hlsl {
namespace {

// The part of a profile before its version, with the stage's macro and that macro's value.
struct Profile {
  std::string_view prefix;
  std::string_view macro;
  u32 number;
  std::optional<Stage> stage;
};

constexpr Profile kProfiles[] = {{"ps", "__SHADER_STAGE_PIXEL", 0, Stage::Fragment},
                                 {"vs", "__SHADER_STAGE_VERTEX", 1, Stage::Vertex},
                                 {"gs", "__SHADER_STAGE_GEOMETRY", 2, Stage::Geometry},
                                 {"hs", "__SHADER_STAGE_HULL", 3, Stage::TessControl},
                                 {"ds", "__SHADER_STAGE_DOMAIN", 4, Stage::TessEvaluation},
                                 {"cs", "__SHADER_STAGE_COMPUTE", 5, Stage::Compute},
                                 {"lib", "__SHADER_STAGE_LIBRARY", 6, std::nullopt},
                                 {"ms", "__SHADER_STAGE_MESH", 13, Stage::Mesh},
                                 {"as", "__SHADER_STAGE_AMPLIFICATION", 14, Stage::Task}};

}  // namespace

bool set_profile(Options& options, std::string_view profile) {
  const size_t bar = profile.find('_');
  const auto* found = std::ranges::find(kProfiles, profile.substr(0, bar), &Profile::prefix);
  if (found == std::end(kProfiles) || profile.size() < bar + 4 || profile[bar + 2] != '_')
    return false;
  const char major = profile[bar + 1];
  const std::string_view minor = profile.substr(bar + 3);
  if (major < '4' || major > '6' || (minor.size() != 1 && minor != "10") ||
      minor.find_first_not_of("0123456789x") != std::string_view::npos)
    return false;
  options.stage = found->stage;
  options.is_library = !found->stage;
  // As in DXC, Shader Models 4 and 5 are compiled as 6.0.
  options.model = major != '6' ? 60 : minor == "10" || minor == "x" ? 70 : 60 + u32(minor[0] - '0');
  return true;
}

bool Dialect::accepts_directive(std::span<const pp::Token> line, bool /*is_first*/) {
  return spelling(line[0], names_) == "pragma";
}

void Dialect::read_pragma(std::span<const pp::Token> line, Diagnostics& diagnostics) {
  // A supplied header cannot report this with #error, since the flag to suggest depends on the
  // command.
  if (line.size() == 3 && spelling(line[1], names_) == "shale" &&
      spelling(line[2], names_) == "cooperative_matrices" && spirv_minor_ < 6)
    diagnostics.fatal({line[0].loc, DiagnosticId::Target},
                      "cooperative matrices need SPIR-V 1.6; raise {} to vulkan1.3 or later",
                      diagnostics.flag_for(Setting::TargetEnvironment));
  read_diagnostic_pragma(line, names_, diagnostics);
}

bool Dialect::has_feature(std::string_view test, std::string_view name) const {
  return (test == "__has_feature" || test == "__has_extension") && name == "hlsl_vk_buffer_pointer";
}

std::optional<u32> Dialect::predefined(std::string_view name) {
  const auto* target = std::ranges::find(kProfiles, options_.stage, &Profile::stage);
  const std::pair<std::string_view, u32> values[] = {
      {"__hlsl_dx_compiler", 1},
      {"__spirv__", 1},
      {"__shale__", 1},
      {"__HLSL_VERSION", options_.version},
      {"__DXC_VERSION_MAJOR", 1},
      {"__DXC_VERSION_MINOR", 8},
      {"__DXC_VERSION_RELEASE", 2505},
      {"__DXC_VERSION_COMMITS", 0},
      {"__SHADER_TARGET_MAJOR", 6},
      {"__SHADER_TARGET_MINOR", options_.model - 60},
      {"__SHADER_TARGET_STAGE", target != std::end(kProfiles) ? target->number : 6},
      {"__SPIRV_MAJOR_VERSION__", 1},
      {"__SPIRV_MINOR_VERSION__", spirv_minor_}};
  for (const auto& [known, value] : values) {
    if (known == name) return value;
  }
  if (name == "__HLSL_ENABLE_16_BIT" && options_.native_16bit) return 1;
  const auto* stage = std::ranges::find(kProfiles, name, &Profile::macro);
  return stage != std::end(kProfiles) ? std::optional(stage->number) : std::nullopt;
}

std::optional<std::string_view> Dialect::supplied_header(std::string_view name) const {
  return supplied_header_text(name);
}

}  // namespace shale::hlsl
