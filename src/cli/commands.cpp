#include "cli/commands.h"

#include <algorithm>

#include "cli/outputs.h"
#include "cli/program.h"
#include "cli/report.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace shale::cli {
namespace {

void check_request(const Request& request) {
  if (request.inputs.empty()) throw UsageError{"no input file; see 'shale --help'"};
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

}  // namespace

void check_language(const Request& request, const Input& input) {
  const bool is_hlsl = language_of(input) == driver::Language::Hlsl;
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
  return compiler(input.path == "-" ? "<stdin>" : input.path, std::move(source), options);
}

Request glslc_defaults() { return {}; }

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
  int status = kSuccess;
  for (const Input& input : request.inputs) {
    try {
      if (request.lists_inputs) print(input.path + '\n');
      driver::Result result = compile_input(request, input, compiler);
      reporter.add(std::move(result.diagnostics));
      if (!result.succeeded) status = std::max(status, kShaderFault);
      if (result.succeeded && request.writes_output) write_outputs(request, input, result);
    } catch (const UsageError& error) {
      reporter.add({{{Severity::Error, error.message, input.path, 0, 0, {}}, {}, {}}});
      status = kUsageOrIoFault;
    }
  }
  reporter.finish();
  return status;
}

}  // namespace shale::cli
