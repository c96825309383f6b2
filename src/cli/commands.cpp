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

void check_flags_can_act(const Request& request) {
  if (!request.flag_needing_hlsl.empty() &&
      std::ranges::count(request.inputs, driver::Language::Hlsl, language_of) == 0)
    throw UsageError{
        formatted("{} acts only on HLSL, and no input is HLSL", request.flag_needing_hlsl)};
  if (!request.flag_needing_source.empty() && std::ranges::none_of(request.inputs, is_source))
    throw UsageError{formatted("{} acts only on source, and every input is SPIR-V",
                               request.flag_needing_source)};
}

void check_request(const Request& request) {
  if (request.inputs.empty()) throw UsageError{"no input file; see 'shale --help'"};
  check_flags_can_act(request);
  const bool makes_binary = request.options.product == driver::Product::Binary &&
                            request.dependencies != Dependencies::Only;
  if (request.format != WordFormat::Binary && !makes_binary)
    throw UsageError{"-mfmt is for binary output, not for -S, -E, -M or --emit"};
  const bool names_dependencies =
      !request.dependency_path.empty() || !request.dependency_target.empty();
  if (names_dependencies && request.dependencies == Dependencies::None)
    throw UsageError{"-MF and -MT need -M, -MM or -MD"};
  const bool only_reads = request.options.product == driver::Product::Verdict ||
                          request.options.product == driver::Product::Ir;
  if (!request.writes_output &&
      (!request.output.empty() || request.dependencies != Dependencies::None ||
       (!makes_binary && !only_reads))) {
    throw UsageError{"'shale check' writes no output; use 'shale compile'"};
  }
  const driver::Product product = request.options.product;
  if ((product == driver::Product::Source &&
       (request.validates || (request.verifies && !request.options.emission.is_glsl()))) ||
      (product == driver::Product::Reflection && (request.validates || request.verifies)))
    throw UsageError{"--validate is for SPIR-V output, and --verify for that and GLSL"};
  if (request.verifies && request.options.optimizer.fast_math)
    throw UsageError{
        "--verify looks for changed results, which -ffast-math allows; use 'shale diff --ulp N'"};
  if (request.options.optimizer.remarks && !request.options.optimize)
    throw UsageError{"--remarks tells what the optimizer did, but it is off; pass -O"};
  if (request.links &&
      (request.inputs.size() < 2 || request.options.product == driver::Product::PreprocessedText ||
       request.dependencies == Dependencies::Only))
    throw UsageError{"--link takes two or more stages of one pipeline, and not -E or -M"};
  if (!request.debug_path.empty() && request.inputs[0].path == "-")
    throw UsageError{"-Fd reads the source twice, so it cannot be standard input"};
  if (request.inputs.size() == 1 || !request.writes_output) return;
  if (!request.output_per_input && makes_binary)
    throw UsageError{"linking several files is not supported; pass -c to compile each"};
  if (!request.output.empty() || names_dependencies)
    throw UsageError{"-o, -MF and -MT name one file, but there are several inputs"};
  std::vector<std::string> outputs;
  outputs.reserve(request.inputs.size());
  for (const Input& input : request.inputs) outputs.push_back(output_path(request, input));
  std::ranges::sort(outputs);
  const auto clash = std::ranges::adjacent_find(outputs);
  if (clash != outputs.end() && *clash != "-")
    throw UsageError{formatted("two inputs would both be written to '{}'", *clash)};
}

void observe_ir(const Request& request, std::string_view pass, const ir::Module& module) {
  if (std::ranges::any_of(request.print_ir_after, [&](const std::string& wanted) {
        return wanted == pass || wanted == "all";
      })) {
    write_error_stream(formatted("; after {}\n{}", pass, ir::print(module)));
  }
  const std::string fault = request.verify_ir ? ir::verify(module) : "";
  if (!fault.empty())
    throw UsageError{formatted("internal error: the IR is broken after {}: {}", pass, fault)};
}

// What came of one input.
struct Attempt {
  driver::Result result;
  std::vector<u32> debug_words;
  std::optional<UsageError> failure;
};

Attempt attempt_input(const Request& request, const Input& input, const Compiler& compiler) try {
  Attempt attempt{compile_input(request, input, compiler), {}, {}};
  if (request.debug_path.empty() || !attempt.result.succeeded || attempt.result.words.empty())
    return attempt;
  Request debugging = request;
  debugging.options.debug_info = true;
  debugging.options.stripping.names = false;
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

void deliver(const Request& request, const Input& input, Attempt& attempt, Reporter& reporter) {
  if (request.lists_inputs) print(input.path + '\n');
  if (attempt.failure) throw UsageError{attempt.failure->message};
  reporter.add(std::move(attempt.result.diagnostics));
  if (attempt.result.succeeded && request.writes_output) {
    std::vector<OutputFile> files = output_files(request, input, attempt.result);
    if (const std::span<const u32> words = attempt.debug_words; !words.empty())
      files.push_back({request.debug_path,
                       {reinterpret_cast<const char*>(words.data()), words.size_bytes()},
                       OutputKind::Module});
    write_files(request, files);
  }
  if (request.lists_includes) list_includes(attempt.result);
}

}  // namespace

void check_language(const Request& request, const Input& input) {
  const bool is_hlsl = language_of(input) == driver::Language::Hlsl;
  if (!request.hlsl_only_flag.empty() && language_of(input) == driver::Language::Glsl)
    throw UsageError{formatted("{} is not supported for GLSL", request.hlsl_only_flag)};
  if (is_hlsl && request.options.glsl.combine_samplers)
    throw UsageError{
        "-fauto-combined-image-sampler is not supported for HLSL; use "
        "[[vk::combinedImageSampler]]"};
  if (is_hlsl && request.options.api == driver::Api::OpenGl &&
      request.options.product != driver::Product::Source)
    throw UsageError{"OpenGL's SPIR-V is not supported as a target for HLSL; use --emit=glsl"};
  if (!is_source(input) && request.options.product == driver::Product::PreprocessedText)
    throw UsageError{"-E is for source; SPIR-V has no preprocessor"};
}

void refuse_side_outputs(const Request& request) {
  if (!request.debug_path.empty() || !request.messages_path.empty() || request.lists_includes)
    throw UsageError{"-Fd, -Fe, -H and -Vi are only for 'shale dxc' itself"};
}

void warn_of_skipped_validation(driver::Result& result, const std::string& path,
                                const driver::Options& options, std::string_view reason) {
  result.needs_validation = false;
  if (options.warnings == WarningPolicy::Ignore) return;
  const bool is_error = options.warnings == WarningPolicy::MakeErrors;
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

driver::Result compile_input(const Request& request, const Input& input, const Compiler& compiler) {
  check_language(request, input);
  FileContents source = read_file(input.path);
  if (source.error != 0)
    throw UsageError{formatted("cannot read this file: {}", describe_file_error(source.error))};
  driver::Options options = options_for(request, input);
  if (request.verify_ir || !request.print_ir_after.empty()) {
    options.observe_ir = [&](std::string_view pass, const ir::Module& module) {
      observe_ir(request, pass, module);
    };
  }
  return compiler(input.path == "-" ? std::string(kStandardInputName) : input.path,
                  std::move(source), options);
}

Request glslc_defaults() {
  Request request;
  request.follows_glslang = true;
  return request;
}

Request compile_defaults() {
  Request request;
  request.options.optimize = request.options.optimizer.warns_of_hints = true;
  request.options.spirv_minor.reset();
  request.options.guesses_rules = request.options.glsl.forgives = true;
  request.options.glsl.assign_bindings = request.options.glsl.assign_locations = true;
  request.output_per_input = true;
  return request;
}

Request check_defaults() {
  Request request = compile_defaults();
  request.options.optimize = request.writes_output = false;
  request.options.glsl.only_checks = true;
  return request;
}

// What is used is what the optimizer leaves.
Request reflect_defaults() {
  Request request = compile_defaults();
  request.options.product = driver::Product::Reflection;
  request.options.optimizer.warns_of_hints = false;
  request.options.glsl.keep_unused_bindings = request.options.glsl.keep_unused_inputs = true;
  return request;
}

int run(const Request& request, const Compiler& compiler) {
  check_request(request);
  if (request.links) return run_linked(request, compiler);
  Reporter reporter(request);
  // Nothing is printed or written before all are compiled, since the static program may find in
  // any of them that it must hand the whole command to the full one.
  std::vector<Attempt> attempts;
  attempts.reserve(request.inputs.size());
  for (const Input& input : request.inputs)
    attempts.push_back(attempt_input(request, input, compiler));
  int status = kSuccess;
  for (size_t i = 0; i < attempts.size(); ++i) {
    const Input& input = request.inputs[i];
    try {
      deliver(request, input, attempts[i], reporter);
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
