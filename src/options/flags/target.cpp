// The flags that choose the API and the SPIR-V version, and what else the module holds.
#include <algorithm>

#include "options/flags/sections.h"

namespace shale::options {
namespace {

void target_vulkan(Parser& p, u32 spirv_minor) {
  p.request.target.api = target::Api::Vulkan;
  p.request.target.spirv_minor = spirv_minor;
}

// `prefix` is how the command starts the name of a version: "spv" or "spirv".
void target_spirv_version(Parser& p, std::string_view prefix) {
  p.pending.spirv_minor = parse_spirv_version(p.flag, prefix, p.value);
  if (p.request.target.api == target::Api::Unnamed) p.request.target.api = target::Api::Vulkan;
}

void target_as_glslc(Parser& p) {
  if (p.value == "opengl" || p.value == "opengl4.5") {
    p.request.target.api = target::Api::OpenGl;
  } else {
    target_vulkan(p, p.value == "vulkan"
                         ? 0
                         : parse_vulkan_version(p.flag, p.value, "vulkan, opengl, opengl4.5"));
  }
}

void target_as_glslang(Parser& p) {
  if (p.value == "opengl") {
    p.request.target.api = target::Api::OpenGl;
  } else if (p.value.starts_with("spirv")) {
    target_spirv_version(p, "spirv");
  } else {
    target_vulkan(p, p.value == "vulkan"
                         ? 0
                         : parse_vulkan_version(p.flag, p.value, "vulkan, opengl, spirv1.N"));
  }
}

void target_as_dxc(Parser& p) {
  target_vulkan(p, p.value == "vulkan1.1spirv1.4" ? 4
                   : p.value == "universal1.5"
                       ? 5
                       : parse_vulkan_version(p.flag, p.value, "vulkan1.1spirv1.4, universal1.5"));
}

// For spirv-opt the target only chooses the rules by which the input is validated.
void target_as_spirv_opt(Parser& p) {
  constexpr std::string_view kOpenGl[] = {"opengl4.0", "opengl4.1", "opengl4.2", "opengl4.3",
                                          "opengl4.5"};
  const bool is_opengl = std::ranges::count(kOpenGl, p.value) != 0;
  if (is_opengl || spirv_minor_named("spv", p.value)) {
    p.request.target.api = is_opengl ? target::Api::OpenGl : target::Api::Unnamed;
    p.request.target.spirv_minor.reset();
  } else {
    target_vulkan(p, p.value == "vulkan1.1spv1.4"
                         ? 4
                         : parse_vulkan_version(p.flag, p.value,
                                                "vulkan1.1spv1.4, spv1.N, opengl4.0 to opengl4.3, "
                                                "opengl4.5"));
  }
}

void choose_dxc_debug_info(Parser& p) {
  if (p.value.starts_with("vulkan") || p.value.starts_with("rich"))
    throw UsageError{
        formatted("-fspv-debug={} is not supported; -Zi gives source text and lines", p.value)};
  const bool wants_source = choose<bool>(
      p.flag, p.value, {{"file", true}, {"source", true}, {"line", true}, {"tool", false}});
  p.dxc.debug_info = wants_source || p.dxc.debug_info.value_or(false);
}

void keep_debug_info(Parser& p) { p.request.debug.line_info = true; }
void clamp_nans(Parser& p) { p.request.optimization.nan_clamp = true; }
void invert_y(Parser& p) { set_inverts_y(p.request, true); }

constexpr Flag kTargetRows[] = {
    {"--target-env", equals("ENVIRONMENT"), kOwnAndGlslc,
     "vulkan1.0 to vulkan1.4, or opengl, which is not for HLSL", target_as_glslc,
     Setting::TargetEnvironment},
    {"--target-env", separate("ENVIRONMENT"), kGlslang,
     "vulkan1.0 to vulkan1.4, opengl, or spirv1.0 to spirv1.6", target_as_glslang,
     Setting::TargetEnvironment},
    {"--target-env", equals("ENVIRONMENT"), kSpirvOpt,
     "the rules for the input, such as vulkan1.2 or spv1.5. The module keeps its version",
     target_as_spirv_opt, Setting::TargetEnvironment},
    {"-fspv-target-env", equals("ENVIRONMENT"), kOwnAndDxc,
     "vulkan1.0 to vulkan1.4, vulkan1.1spirv1.4 or universal1.5", target_as_dxc,
     Setting::TargetEnvironment},
    {"--target-spv", equals("spv1.N"), kOwnAndGlslc, "the SPIR-V version, 1.0 to 1.6",
     [](Parser& p) { target_spirv_version(p, "spv"); }},
    {"-spirv", kNoValue, kDxc, "write SPIR-V. It is required, since DXIL is not supported",
     [](Parser& p) { p.dxc.wants_spirv = true; }},
    {"-V -V100", kNoValue, kGlslang, "write SPIR-V for Vulkan",
     [](Parser& p) { p.request.target.api = target::Api::Vulkan; }},
    {"-G -G100", kNoValue, kGlslang, "write SPIR-V for OpenGL",
     [](Parser& p) { p.request.target.api = target::Api::OpenGl; }},
    {"--client", separate("vulkan100|opengl100"), kGlslang, "the same as -V or -G",
     [](Parser& p) {
       p.request.target.api = choose<target::Api>(
           p.flag, p.value,
           {{"vulkan100", target::Api::Vulkan}, {"opengl100", target::Api::OpenGl}});
     }},
    {"-fspv-extension", equals("EXTENSION"), kOwnAndDxc,
     "let HLSL use only the SPIR-V extensions that are listed so. KHR stands for all of Khronos'",
     [](Parser& p) {
       if (p.value != "KHR" && !p.value.starts_with("SPV_"))
         throw UsageError{formatted("'{}' is not the name of a SPIR-V extension", p.value)};
       p.vulkan.extensions.emplace_back(p.value);
     },
     Setting::Extensions, ActsOn::Hlsl},

    {"-fmax-id-bound", equals("N"), kOwnAndGlslc, "fail if the module needs more ids",
     [](Parser& p) { p.request.target.id_bound = parse_number<u32>(p.flag, p.value); },
     Setting::IdBound},
    {"-fspv-max-id", separate("HEX"), kDxc, "fail if the module needs more ids",
     [](Parser& p) {
       p.request.target.id_bound =
           whole_number<u32>(p.value.substr(p.value.starts_with("0x") ? 2 : 0), 16);
       if (!p.request.target.id_bound) throw UsageError{"-fspv-max-id takes a hexadecimal number"};
     },
     Setting::IdBound},
    {"--max-id-bound", equals("BOUND"), kSpirvOpt, "fail if the module needs more ids",
     [](Parser& p) {
       constexpr u32 kUsualBound = 0x3FFFFF;  // spirv-opt refuses a lower one
       p.request.target.id_bound = parse_number<u32>(p.flag, p.value, kUsualBound);
     },
     Setting::IdBound},

    {"-fnan-clamp", kNoValue, kOwnAndGlslc, "make min, max and clamp prefer a number to a NaN",
     clamp_nans},
    {"--nan-clamp", kNoValue, kGlslang, "make min, max and clamp prefer a number to a NaN",
     clamp_nans},
    {"-finvert-y", kNoValue, kOwnAndGlslc, "negate the y of the position", invert_y,
     ActsOn::Source},
    {"--invert-y --iy", kNoValue, kGlslang, "negate the y of the position", invert_y},

    {"-g", kNoValue, kOwnAndGlslc, "keep names, source text and lines. The code stays the same",
     keep_debug_info},
    {"-g", kNoValue, kGlslang, "keep names, source text and lines",
     [](Parser& p) {
       p.request.debug.line_info = true;
       p.request.output.stripping.names = false;
     }},
    {"-g0", kNoValue, kGlslang, "drop names, source text and lines",
     [](Parser& p) {
       p.request.debug.line_info = false;
       p.request.output.stripping.names = true;
     }},
    {"-Zi", kNoValue, kDxc, "keep source text and lines", keep_debug_info},
    {"-fspv-debug", equals("file|source|line|tool"), kDxc,
     "overrides -Zi. The first three each keep source text and lines, and tool keeps neither",
     choose_dxc_debug_info},
    {"-Qstrip_debug", kNoValue, kDxc, "leave source text and lines out of the module",
     [](Parser& p) { p.dxc.strips_debug = true; }},
    {"--strip-debug", kNoValue, kSpirvOpt, "drop names and lines",
     [](Parser& p) { p.request.output.stripping.names = true; }},
    {"--strip-nonsemantic --strip-reflect", kNoValue, kSpirvOpt,
     "drop debugPrintf and the decorations for reflection",
     [](Parser& p) { p.request.output.stripping.non_semantic = true; }},
    {"--keep-names", kNoValue, kOwnAndDxc | kSpirvOpt, "keep names, even in optimized code",
     [](Parser& p) {
       p.request.debug.keeps_names = true;
       p.request.output.stripping.names = false;
     }},
    {"--strip-names", kNoValue, kOwnAndDxc | kSpirvOpt, "drop names and lines, at any level",
     [](Parser& p) {
       p.request.debug.keeps_names = false;
       p.request.output.stripping.names = true;
     }},
};

}  // namespace

constinit const FlagSection kTargetFlags{"Target and debug information", kTargetRows};

}  // namespace shale::options
