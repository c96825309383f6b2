// DXC's command-line syntax, and the outputs that its flags imply.
#include <algorithm>

#include "options/actions.h"
#include "options/checks.h"
#include "options/parser.h"
#include "os/files.h"
#include "os/paths.h"

namespace shale::options {
namespace {

std::string without_extension(const std::string& path) {
  const std::string_view name = os::file_name_of(path);
  const size_t dot = name.rfind('.');
  return dot == std::string::npos ? path : path.substr(0, path.size() - name.size() + dot);
}

// Returns false if the argument is an input.
bool read_dxc_flag(Parser& parser, std::string_view word) {
  const bool has_slash = word.starts_with('/');
  if (word == "-" || word == parser.source_name || (!has_slash && !word.starts_with('-')))
    return false;
  // A flag may start with a slash, but so does an absolute path. A file that exists wins.
  if (has_slash && os::exists(std::string(word))) return false;
  // Build systems pass -D or -I followed by a variable that may be empty.
  const bool has_empty_value = !parser.unread.empty() && parser.peek().empty();
  if (has_empty_value && (word.substr(1) == "D" || word.substr(1) == "I")) return true;
  if (has_slash) return parser.apply_flag(formatted("-{}", word.substr(1)));
  if (!parser.apply_flag(word) && std::ranges::count(parser.arguments, "-Qunused-arguments") == 0)
    parser.refuse_unknown_flag(word);
  return true;
}

// DXC compiles only its last input. shale ignores an earlier input only if it is a bare identifier
// that names no file. Anything else may be a second shader or a misspelled /flag, and is an error.
void keep_last_input(std::vector<Input>& inputs) {
  while (inputs.size() > 1 && is_identifier(inputs[0].path) && !os::exists(inputs[0].path))
    inputs.erase(inputs.begin());
  if (inputs.size() > 1)
    throw UsageError{formatted("'shale dxc' takes one file, but is given '{}' and '{}'",
                               inputs[0].path, inputs[1].path)};
}

// `stem` is the input's path without its extension.
void name_dependency_file(Invocation& invocation, const std::string& stem) {
  if (!invocation.dependency_path.empty() && invocation.dependencies == Dependencies::None)
    invocation.dependencies = Dependencies::Also;
  if (invocation.dependencies == Dependencies::None) return;
  if (invocation.dependencies == Dependencies::Also && invocation.dependency_path.empty())
    invocation.dependency_path = stem + ".d";
  invocation.dependency_product = !invocation.output.empty()        ? invocation.output
                                  : !invocation.header_path.empty() ? invocation.header_path
                                                                    : invocation.inputs[0].path;
  if (invocation.dependencies == Dependencies::Only) invocation.output.clear();
}

void name_module_outputs(Parser& parser) {
  Invocation& invocation = parser.invocation;
  if (!parser.dxc.wants_spirv) throw UsageError{"DXIL is not supported; pass -spirv"};
  if (!parser.hlsl.stage && !parser.hlsl.is_library)
    throw UsageError{"a profile is missing; pass one such as -T ps_6_0"};
  check_hlsl_flags(parser.request);
  if (invocation.header_variable.empty())
    invocation.header_variable =
        "g_" + (is_identifier(parser.hlsl.entry) ? parser.hlsl.entry : "main");
  invocation.writes_binary = !invocation.output.empty();
  std::string& debug_path = invocation.debug_path;
  if (!invocation.writes_binary && invocation.header_path.empty() &&
      invocation.listing_path.empty() && debug_path.empty())
    invocation.listing_path = "-";
  if (debug_path.ends_with('/') || debug_path.ends_with('\\')) {
    const std::string& named_after = invocation.writes_binary          ? invocation.output
                                     : !invocation.header_path.empty() ? invocation.header_path
                                                                       : invocation.inputs[0].path;
    debug_path.back() = '/';
    debug_path.append(os::file_name_of(named_after)) += ".debug.spv";
  }
}

}  // namespace

void read_dxc_arguments(Parser& parser) {
  Invocation& invocation = parser.invocation;
  std::vector<Input>& inputs = invocation.inputs;
  const auto add_hlsl_input = [&](std::string_view path) {
    inputs.push_back({std::string(path), {}, {}, driver::Language::Hlsl});
  };
  while (!parser.unread.empty()) {
    const std::string_view word = parser.take();
    if (!word.empty() && !read_dxc_flag(parser, word)) add_hlsl_input(word);
  }
  if (invocation.query != Query::None) return;
  if (inputs.empty() && !parser.source_name.empty()) add_hlsl_input(parser.source_name);

  PendingDxcFlags& dxc = parser.dxc;
  driver::Request& request = parser.request;
  if (dxc.fails_on_warnings) make_warnings_errors(request);  // even before a -Wno-error
  request.debug.line_info = !dxc.strips_debug && dxc.debug_info.value_or(request.debug.line_info);
  if (dxc.strips_reflection) parser.vulkan.reflects = false;

  const bool preprocesses = request.output.product == driver::Product::PreprocessedText;
  // Older releases of DXC take `-P OUTPUT INPUT`.
  if (preprocesses && inputs.size() == 2 && dxc.preprocessed_path.empty()) {
    dxc.preprocessed_path = inputs[0].path;
    inputs.erase(inputs.begin());
  }
  keep_last_input(inputs);
  if (inputs.empty()) return;
  const std::string stem = without_extension(inputs[0].path);
  // As in DXC, -P does not write to the file that -Fo names.
  if (preprocesses)
    invocation.output = dxc.preprocessed_path.empty() ? stem + ".i" : dxc.preprocessed_path;
  name_dependency_file(invocation, stem);
  if (!preprocesses && invocation.dependencies != Dependencies::Only) name_module_outputs(parser);
}

}  // namespace shale::options
