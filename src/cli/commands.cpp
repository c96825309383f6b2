#include "cli/commands.h"

#include <algorithm>

#include "cli/outputs.h"
#include "cli/program.h"
#include "cli/report.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "os/system.h"

namespace shale::cli {
namespace {

void check_flags_can_act(const Invocation& invocation) {
  if (!invocation.flag_needing_hlsl.empty() &&
      std::ranges::count(invocation.inputs, driver::Language::Hlsl, language_of) == 0)
    throw UsageError{
        formatted("{} acts only on HLSL, and no input is HLSL", invocation.flag_needing_hlsl)};
  if (!invocation.flag_needing_source.empty() && std::ranges::none_of(invocation.inputs, is_source))
    throw UsageError{formatted("{} acts only on source, and every input is SPIR-V",
                               invocation.flag_needing_source)};
}

void check_request(const Invocation& invocation) {
  if (invocation.inputs.empty()) throw UsageError{"no input file; see 'shale --help'"};
  check_flags_can_act(invocation);
  const bool makes_binary = invocation.options.output.product == driver::Product::Binary &&
                            invocation.dependencies != Dependencies::Only;
  if (invocation.format != WordFormat::Binary && !makes_binary)
    throw UsageError{"-mfmt is for binary output, not for -S, -E, -M or --emit"};
  const bool names_dependencies =
      !invocation.dependency_path.empty() || !invocation.dependency_target.empty();
  if (names_dependencies && invocation.dependencies == Dependencies::None)
    throw UsageError{"-MF and -MT need -M, -MM or -MD"};
  const bool only_reads = invocation.options.output.product == driver::Product::Verdict ||
                          invocation.options.output.product == driver::Product::Ir;
  if (!invocation.writes_output &&
      (!invocation.output.empty() || invocation.dependencies != Dependencies::None ||
       (!makes_binary && !only_reads))) {
    throw UsageError{"'shale check' writes no output; use 'shale compile'"};
  }
  const driver::Product product = invocation.options.output.product;
  if ((product == driver::Product::Source &&
       (invocation.validates ||
        (invocation.verifies && !invocation.options.output.emission.is_glsl()))) ||
      (product == driver::Product::Reflection && (invocation.validates || invocation.verifies)))
    throw UsageError{"--validate is for SPIR-V output, and --verify for that and GLSL"};
  if (invocation.verifies && invocation.options.optimization.passes.fast_math)
    throw UsageError{
        "--verify looks for changed results, which -ffast-math allows; use 'shale diff --ulp N'"};
  if (invocation.options.optimization.passes.remarks && !invocation.options.optimization.enabled)
    throw UsageError{"--remarks tells what the optimizer did, but it is off; pass -O"};
  if (invocation.links && (invocation.inputs.size() < 2 ||
                           invocation.options.output.product == driver::Product::PreprocessedText ||
                           invocation.dependencies == Dependencies::Only))
    throw UsageError{"--link takes two or more stages of one pipeline, and not -E or -M"};
  if (!invocation.debug_path.empty() && invocation.inputs[0].path == "-")
    throw UsageError{"-Fd reads the source twice, so it cannot be standard input"};
  if (invocation.inputs.size() == 1 || !invocation.writes_output) return;
  if (!invocation.output_per_input && makes_binary)
    throw UsageError{"linking several files is not supported; pass -c to compile each"};
  if (!invocation.output.empty() || names_dependencies)
    throw UsageError{"-o, -MF and -MT name one file, but there are several inputs"};
  std::vector<std::string> outputs;
  outputs.reserve(invocation.inputs.size());
  for (const Input& input : invocation.inputs) outputs.push_back(output_path(invocation, input));
  std::ranges::sort(outputs);
  const auto clash = std::ranges::adjacent_find(outputs);
  if (clash != outputs.end() && *clash != "-")
    throw UsageError{formatted("two inputs would both be written to '{}'", *clash)};
}

void observe_ir(const Invocation& invocation, std::string_view pass, const ir::Module& module) {
  if (std::ranges::any_of(invocation.print_ir_after, [&](const std::string& wanted) {
        return wanted == pass || wanted == "all";
      })) {
    write_error_stream(formatted("; after {}\n{}", pass, ir::print(module)));
  }
  const std::string fault = invocation.verify_ir ? ir::verify(module) : "";
  if (!fault.empty())
    throw UsageError{formatted("internal error: the IR is broken after {}: {}", pass, fault)};
}

// What came of one input.
struct Attempt {
  driver::Result result;
  std::vector<u32> debug_words;
  std::optional<UsageError> failure;
};

Attempt attempt_input(const Invocation& invocation, const Input& input,
                      const Compiler& compiler) try {
  Attempt attempt{compile_input(invocation, input, compiler), {}, {}};
  if (invocation.debug_path.empty() || !attempt.result.succeeded || attempt.result.words.empty())
    return attempt;
  Invocation debugging = invocation;
  debugging.options.debug.line_info = true;
  debugging.options.output.stripping.names = false;
  driver::Result again = compile_input(debugging, input, compiler);
  if (!again.succeeded) return {std::move(again), {}, {}};
  attempt.debug_words = std::move(again.words);
  return attempt;
} catch (const UsageError& error) {
  return {{}, {}, error};
}

// In DXC's words, which build scripts read.
void list_includes(const driver::Result& result) {
  std::string lines;
  size_t number = 0;
  for (const std::string& path : result.included_paths) {
    const bool needs_dot = !system::is_absolute(path) && !path.starts_with("./");
    lines +=
        formatted("; Opening file [{}{}], stack top [{}]\n", needs_dot ? "./" : "", path, number++);
  }
  print(lines);
}

void deliver(const Invocation& invocation, const Input& input, Attempt& attempt,
             Reporter& reporter) {
  if (invocation.lists_inputs) print(input.path + '\n');
  if (attempt.failure) throw UsageError{attempt.failure->message};
  reporter.add(std::move(attempt.result.diagnostics));
  if (attempt.result.succeeded && invocation.writes_output) {
    std::vector<OutputFile> files = output_files(invocation, input, attempt.result);
    if (const std::span<const u32> words = attempt.debug_words; !words.empty())
      files.push_back({invocation.debug_path,
                       {reinterpret_cast<const char*>(words.data()), words.size_bytes()},
                       OutputKind::Module});
    write_files(invocation, files);
  }
  if (invocation.lists_includes) list_includes(attempt.result);
}

}  // namespace

void check_language(const Invocation& invocation, const Input& input) {
  const bool is_hlsl = language_of(input) == driver::Language::Hlsl;
  if (!invocation.hlsl_only_flag.empty() && language_of(input) == driver::Language::Glsl)
    throw UsageError{formatted("{} is not supported for GLSL", invocation.hlsl_only_flag)};
  if (is_hlsl && invocation.options.target.vulkan_glsl.combine_samplers)
    throw UsageError{
        "-fauto-combined-image-sampler is not supported for HLSL; use "
        "[[vk::combinedImageSampler]]"};
  if (is_hlsl && invocation.options.target.api == driver::Api::OpenGl &&
      invocation.options.output.product != driver::Product::Source)
    throw UsageError{"OpenGL's SPIR-V is not supported as a target for HLSL; use --emit=glsl"};
  if (!is_source(input) && invocation.options.output.product == driver::Product::PreprocessedText)
    throw UsageError{"-E is for source; SPIR-V has no preprocessor"};
}

void refuse_side_outputs(const Invocation& invocation) {
  if (!invocation.debug_path.empty() || !invocation.messages_path.empty() ||
      invocation.lists_includes)
    throw UsageError{"-Fd, -Fe, -H and -Vi are only for 'shale dxc' itself"};
}

void warn_of_skipped_validation(driver::Result& result, const std::string& path,
                                const driver::Request& options, std::string_view reason) {
  result.needs_validation = false;
  if (options.reporting.warnings == WarningPolicy::Ignore) return;
  const bool is_error = options.reporting.warnings == WarningPolicy::MakeErrors;
  result.succeeded = result.succeeded && !is_error;
  result.diagnostics.push_back({{is_error ? Severity::Error : Severity::Warning,
                                 formatted("the inline SPIR-V was not validated: {}", reason),
                                 path,
                                 0,
                                 0,
                                 {}},
                                {},
                                {}});
}

driver::Result compile_input(const Invocation& invocation, const Input& input,
                             const Compiler& compiler) {
  check_language(invocation, input);
  FileContents source = read_file(input.path);
  if (source.error != 0)
    throw UsageError{formatted("cannot read this file: {}", describe_file_error(source.error))};
  driver::Request options = options_for(invocation, input);
  if (invocation.verify_ir || !invocation.print_ir_after.empty()) {
    options.debug.observe_ir = [&](std::string_view pass, const ir::Module& module) {
      observe_ir(invocation, pass, module);
    };
  }
  return compiler(input.path == "-" ? std::string(kStandardInputName) : input.path,
                  std::move(source), options);
}

Invocation glslc_defaults() {
  Invocation invocation;
  invocation.follows_glslang = true;
  return invocation;
}

Invocation compile_defaults() {
  Invocation invocation;
  invocation.options.optimization.enabled = invocation.options.optimization.passes.warns_of_hints =
      true;
  invocation.options.target.spirv_minor.reset();
  invocation.options.input.guesses_rules = invocation.options.input.glsl.forgives = true;
  invocation.options.input.glsl.assign_bindings = invocation.options.input.glsl.assign_locations =
      true;
  invocation.output_per_input = true;
  return invocation;
}

Invocation check_defaults() {
  Invocation invocation = compile_defaults();
  invocation.options.optimization.enabled = invocation.writes_output = false;
  invocation.options.input.glsl.only_checks = true;
  return invocation;
}

// What is used is what the optimizer leaves.
Invocation reflect_defaults() {
  Invocation invocation = compile_defaults();
  invocation.options.output.product = driver::Product::Reflection;
  invocation.options.optimization.passes.warns_of_hints = false;
  invocation.options.input.glsl.keep_unused_bindings =
      invocation.options.input.glsl.keep_unused_inputs = true;
  return invocation;
}

int run(const Invocation& invocation, const Compiler& compiler) {
  check_request(invocation);
  if (invocation.links) return run_linked(invocation, compiler);
  Reporter reporter(invocation);
  // Nothing is printed or written before all are compiled, since the static program may find in
  // any of them that it must hand the whole command to the full one.
  std::vector<Attempt> attempts;
  attempts.reserve(invocation.inputs.size());
  for (const Input& input : invocation.inputs)
    attempts.push_back(attempt_input(invocation, input, compiler));
  int status = kSuccess;
  for (size_t i = 0; i < attempts.size(); ++i) {
    const Input& input = invocation.inputs[i];
    try {
      deliver(invocation, input, attempts[i], reporter);
      if (!attempts[i].result.succeeded) status = std::max(status, kShaderFault);
    } catch (const UsageError& error) {
      reporter.add({{{Severity::Error, error.message, input.path, 0, 0, {}}, {}, {}}});
      status = kUsageOrIoFault;
    }
  }
  reporter.finish();
  return status;
}

}  // namespace shale::cli
