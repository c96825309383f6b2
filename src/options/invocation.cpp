#include "options/invocation.h"

#include "driver/stage_names.h"
#include "options/flag.h"

namespace shale::options {
namespace {

void set_compile_defaults(Invocation& invocation) {
  driver::Request& request = invocation.request;
  request.optimization.enabled = request.optimization.passes.warns_of_hints = true;
  request.target.spirv_minor.reset();
  request.input.guesses_rules = request.input.glsl.tolerates_nonportable = true;
  request.input.glsl.assign_bindings = request.input.glsl.assign_locations = true;
  invocation.output_per_input = true;
}

// DXC defines a macro without a value as 1. glslang leaves it empty.
void define_bare_macros_as_one(std::vector<std::string>& macros) {
  for (std::string& macro : macros) {
    if (!macro.starts_with('-') && macro.find('=') == std::string::npos) macro += "=1";
  }
}

// Whether the stage from the flags or the file's name also applies to an HLSL entry point. An
// ending such as `.ds` need not mean a stage, and most entry points show their stage by their
// attributes. So a nonstandard ending counts only for vertex and fragment shaders, which have no
// such attributes, and only if no entry point is named.
bool binds_hlsl_to_stage(const Input& input, const driver::Request& request) {
  if (input.forced_stage || input.late_stage || driver::stage_of_standard_ending(input.path))
    return true;
  return request.input.hlsl.entry.empty() &&
         (request.input.glsl.stage == Stage::Vertex || request.input.glsl.stage == Stage::Fragment);
}

}  // namespace

Invocation defaults_of(Command command) {
  Invocation invocation;
  invocation.command = command;
  driver::Request& request = invocation.request;
  request.reporting.flag_for = speller_of(command);
  switch (command) {
    case Command::Compile:
    case Command::Analyze: set_compile_defaults(invocation); break;
    case Command::Check:
      set_compile_defaults(invocation);
      request.optimization.enabled = invocation.writes_output = false;
      request.input.glsl.only_checks = true;
      break;
    case Command::Run:
    case Command::Diff:
      set_compile_defaults(invocation);
      request.optimization.enabled = false;  // so that faults are found where the source has them
      break;
    case Command::Reflect:
      set_compile_defaults(invocation);  // a resource counts as used if the optimizer keeps a use
      ask_for_reflection(request);
      break;
    case Command::Glslc:
    case Command::Glslang: request.target.vulkan.numbers_as_glslang = true; break;
    case Command::Dxc:
      request.optimization.enabled = request.debug.keeps_names = true;
      request.target.api = target::Api::Vulkan;
      request.input.hlsl.entry = "main";
      break;
    case Command::SpirvOpt:
      invocation.may_replace_input = true;
      request.debug.keeps_names = request.debug.line_info = request.target.keeps_version = true;
      break;
    case Command::Help: invocation.query = Query::Help; break;
    case Command::Build: break;
  }
  return invocation;
}

void ask_for_reflection(driver::Request& request) {
  request.output.product = driver::Product::Reflection;
  request.optimization.passes.warns_of_hints = false;
  request.input.glsl.keep_unused_bindings = request.input.glsl.keep_unused_inputs = true;
  request.target.vulkan.keeps_bindings = true;
}

driver::Language language_of(const Input& input) {
  if (input.language) return *input.language;
  const std::string name = lower_case(input.path);
  return name.ends_with(".spv")                                ? driver::Language::Spirv
         : name.ends_with(".spvasm")                           ? driver::Language::SpirvAssembly
         : name.ends_with(".hlsl") || name.ends_with(".hlsli") ? driver::Language::Hlsl
                                                               : driver::Language::Glsl;
}

std::optional<Stage> stage_of(const Input& input) {
  return input.forced_stage ? input.forced_stage
         : input.late_stage ? input.late_stage
                            : driver::stage_of_file(input.path);
}

driver::Request request_for(const Invocation& invocation, const Input& input) {
  driver::Request request = invocation.request;
  glsl::Options& glsl = request.input.glsl;
  hlsl::Options& hlsl = request.input.hlsl;
  request.input.language = language_of(input);
  glsl.stage = stage_of(input);
  glsl.stage_is_forced = input.forced_stage.has_value();
  if (!input.entry.empty()) hlsl.entry = input.entry;
  if (!hlsl.stage && !hlsl.is_library && binds_hlsl_to_stage(input, request))
    hlsl.stage = glsl.stage;
  if (!input.module_entry.empty()) glsl.entry_point = input.module_entry;
  for (const auto& [set, stage] : invocation.default_sets) {
    if (!stage || stage == glsl.stage)
      request.target.vulkan_glsl.default_set = request.target.vulkan.default_space = set;
  }
  if (request.input.language == driver::Language::Hlsl && !invocation.follows_glslang())
    define_bare_macros_as_one(request.input.preprocessor.macros);
  if (input.linkage) glsl.linkage = input.linkage;
  if (invocation.dependencies == Dependencies::Only && is_source(input))
    request.output.product = driver::Product::PreprocessedText;
  return request;
}

}  // namespace shale::options
