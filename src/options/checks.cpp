#include "options/checks.h"

#include <algorithm>

namespace shale::options {
namespace {

using driver::Language;
using driver::Product;

bool makes_binary(const Invocation& invocation) {
  return invocation.request.output.product == Product::Binary &&
         invocation.dependencies != Dependencies::Only;
}

void check_flags_can_act(const Invocation& invocation) {
  if (!invocation.flag_needing_hlsl.empty() &&
      std::ranges::count(invocation.inputs, Language::Hlsl, language_of) == 0)
    throw UsageError{
        formatted("{} acts only on HLSL, and no input is HLSL", invocation.flag_needing_hlsl)};
  if (!invocation.flag_needing_source.empty() && std::ranges::none_of(invocation.inputs, is_source))
    throw UsageError{formatted("{} acts only on source, and every input is SPIR-V",
                               invocation.flag_needing_source)};
}

void check_optimizer_flags(const Invocation& invocation) {
  const driver::OutputSettings& output = invocation.request.output;
  const driver::Optimization& optimization = invocation.request.optimization;
  if (output.product == Product::Source &&
      (invocation.validates || (invocation.verifies && !output.emission.is_glsl())))
    throw UsageError{"--validate is for SPIR-V output, and --verify for that and GLSL"};
  if (invocation.verifies && optimization.passes.fast_math)
    throw UsageError{
        "--verify looks for changed results, which -ffast-math allows; use 'shale diff --ulp N'"};
  if (optimization.passes.remarks && !optimization.enabled)
    throw UsageError{"--remarks tells what the optimizer did, but it is off; pass -O"};
  if (invocation.links &&
      (invocation.inputs.size() < 2 || output.product == Product::PreprocessedText ||
       invocation.dependencies == Dependencies::Only))
    throw UsageError{"--link takes two or more stages of one pipeline, and not -E or -M"};
}

}  // namespace

void check_hlsl_flags(const driver::Request& request) {
  const hlsl::Options& hlsl = request.input.hlsl;
  if (hlsl.native_16bit && (hlsl.model < 62 || hlsl.version < 2018))
    throw UsageError{"-enable-16bit-types needs shader model 6.2 and HLSL 2018, or later ones"};
  if (!request.target.vulkan.remaps.empty() && !request.target.vulkan.shifts.empty())
    throw UsageError{"-fvk-bind-register does not go with the flags that shift bindings"};
}

void check_language(Language language, const driver::Request& request,
                    std::string_view flag_refused_for_glsl) {
  if (language == Language::Glsl && !flag_refused_for_glsl.empty())
    throw UsageError{formatted("{} is not supported for GLSL", flag_refused_for_glsl)};
  if (language == Language::Hlsl && request.target.vulkan_glsl.combine_samplers)
    throw UsageError{
        "-fauto-combined-image-sampler is not supported for HLSL; use "
        "[[vk::combinedImageSampler]]"};
  if (language == Language::Hlsl && request.target.api == target::Api::OpenGl &&
      request.output.product != Product::Source)
    throw UsageError{"OpenGL's SPIR-V is not supported as a target for HLSL; use --emit=glsl"};
  if (!driver::is_source(language) && request.output.product == Product::PreprocessedText)
    throw UsageError{"-E is for source; SPIR-V has no preprocessor"};
}

void check_language(const Invocation& invocation, const Input& input) {
  check_language(language_of(input), invocation.request, invocation.flag_refused_for_glsl);
}

void check_word_format(const Invocation& invocation) {
  if (invocation.format != WordFormat::Binary && !makes_binary(invocation))
    throw UsageError{"-mfmt is for binary output, not for -S, -E, -M or --emit"};
}

void check_compile_command(const Invocation& invocation) {
  if (invocation.inputs.empty())
    throw UsageError{
        formatted("no input file; see 'shale {} --help'", info(invocation.command).name)};
  check_flags_can_act(invocation);
  check_word_format(invocation);
  const bool names_dependencies =
      !invocation.dependency_path.empty() || !invocation.dependency_target.empty();
  if (names_dependencies && invocation.dependencies == Dependencies::None)
    throw UsageError{"-MF and -MT need -M, -MM or -MD"};
  check_optimizer_flags(invocation);
  if (!invocation.debug_path.empty() && invocation.inputs[0].path == "-")
    throw UsageError{"-Fd reads the source twice, so it cannot be standard input"};
  if (invocation.inputs.size() == 1 || !invocation.writes_output) return;
  if (!invocation.output_per_input && makes_binary(invocation))
    throw UsageError{"linking several files is not supported; pass -c to compile each"};
  if (!invocation.output.empty() || names_dependencies)
    throw UsageError{"-o, -MF and -MT name one file, but there are several inputs"};
}

}  // namespace shale::options
