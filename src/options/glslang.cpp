// glslang's command-line syntax, and its choice between validating, compiling and linking.
#include <algorithm>
#include <vector>

#include "options/parser.h"

namespace shale::options {
namespace {

using driver::Product;
using target::Api;

std::string with_lower_case_name(std::string_view flag) {
  const std::string_view name = flag.substr(0, flag.find_first_of("= "));
  return lower_case(name).append(flag.substr(name.size()));
}

// -e names the entry point in the module. It names it in the source too, unless
// --source-entrypoint does.
void name_entry_point(Parser& parser) {
  const std::string& source_entry = parser.glslang.source_entry;
  if (!parser.pending.entry.empty())
    parser.hlsl.entry = parser.glsl.entry_point = parser.pending.entry;
  if (source_entry.empty()) return;
  parser.hlsl.entry = source_entry;
  parser.hlsl.module_entry = parser.glsl.entry_point;
  if (source_entry != "main")
    parser.invocation.flag_refused_for_glsl = "a --source-entrypoint other than main";
}

void choose_rules(Parser& parser) {
  const bool is_for_vulkan = parser.request.target.api == Api::Vulkan,
             is_relaxed = parser.glslang.relaxes_vulkan_rules;
  if (is_relaxed && !is_for_vulkan) throw UsageError{"-R needs -V"};
  parser.glsl.rules = !is_for_vulkan ? glsl::Rules::OpenGl
                      : is_relaxed   ? glsl::Rules::Both
                                     : glsl::Rules::Vulkan;
  if (!is_relaxed) return;
  parser.glsl.assign_bindings = true;
  parser.request.target.vulkan_glsl.binds_default_block_in_order = true;
  parser.request.target.vulkan_glsl.instance_id_counts_base_instance = true;
}

void only_validate(Parser& parser) {
  Invocation& invocation = parser.invocation;
  if (!invocation.output.empty() || invocation.format != WordFormat::Binary ||
      invocation.dependencies != Dependencies::None)
    throw UsageError{"-o, -x, --vn and --depfile need -V or -G"};
  invocation.writes_output = false;
  parser.glsl.assign_bindings = parser.glsl.assign_locations = true;
  parser.request.target.spirv_minor = 6;
  // Only a linked program needs `main` and the bodies of the functions that it calls.
  if (parser.glslang.links) parser.glsl.target = glsl::Target::SameGlsl;
  parser.request.output.product = parser.glslang.links ? Product::Ir : Product::Verdict;
}

void link_inputs(Invocation& invocation) {
  std::vector<std::optional<Stage>> stages;
  stages.reserve(invocation.inputs.size());
  for (const Input& input : invocation.inputs) stages.push_back(stage_of(input));
  std::ranges::sort(stages);
  if (std::ranges::adjacent_find(stages) != stages.end())
    throw UsageError{"linking several files into one stage is not supported; #include them"};
  invocation.shares_names = true;
}

void finish_glslang(Parser& parser) {
  Invocation& invocation = parser.invocation;
  driver::Request& request = parser.request;
  const PendingGlslangFlags& glslang = parser.glslang;
  if (glslang.reads_stdin && !parser.pending.stage)
    throw UsageError{"--stdin needs -S to name the stage"};
  if (glslang.reads_stdin) invocation.inputs = {Input{"-"}};
  for (Input& input : invocation.inputs) {
    input.forced_stage = parser.pending.stage;
    input.language = parser.pending.language;
  }
  if (parser.pending.spirv_minor) request.target.spirv_minor = parser.pending.spirv_minor;
  name_entry_point(parser);
  if (glslang.terminates_on_discard && request.target.spirv_minor == 6U)
    invocation.flag_refused_for_glsl = "--discard-is-terminate with SPIR-V 1.6";
  if (glslang.never_optimizes) request.optimization.enabled = false;
  choose_rules(parser);
  invocation.output_per_input = true;
  if (request.output.product == Product::PreprocessedText) {
    if (glslang.links) throw UsageError{"-E cannot go with -l"};
    return;
  }
  const bool compiles = request.target.api != Api::Unnamed;
  if (compiles) {
    invocation.names_outputs_by_stage = true;
    invocation.lists_inputs = !glslang.is_quiet && invocation.output != "-" && !glslang.reads_stdin;
  } else {
    only_validate(parser);
  }
  if (glslang.links || compiles) link_inputs(invocation);
}

}  // namespace

void read_glslang_arguments(Parser& parser) {
  while (!parser.unread.empty()) {
    const std::string_view word = parser.take();
    if (word.starts_with('-')) {
      const std::string flag =
          word.starts_with("--") ? with_lower_case_name(word) : std::string(word);
      if (!parser.apply_flag(flag)) parser.refuse_unknown_flag(flag);
    } else if (word.ends_with(".conf")) {
      throw UsageError{
          formatted("glslang's files of limits, such as '{}', are not supported", word)};
    } else {
      parser.invocation.inputs.push_back({std::string(word)});
    }
  }
  if (parser.invocation.query == Query::None) finish_glslang(parser);
}

}  // namespace shale::options
