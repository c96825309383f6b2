#include "options/parse.h"

#include <algorithm>
#include <string>
#include <vector>

#include "driver/stage_names.h"
#include "options/checks.h"
#include "options/parser.h"
#include "options/words.h"

namespace shale::options {
namespace {

u16 parse_emit_version(const driver::OutputSettings& output, std::string_view text) {
  using driver::SourceKind;
  if (output.product != driver::Product::Source) throw UsageError{"--emit-version needs --emit"};
  const SourceKind kind = output.emission.kind;
  if (output.emission.is_glsl()) {
    const std::optional<u16> number = whole_number<u16>(text.substr(0, 3));
    const std::optional<glsl::Version> version =
        glsl::find_version(number.value_or(0), text.substr(std::min<size_t>(3, text.size())));
    if (version && !version->compatibility && (version->es || kind == SourceKind::Glsl))
      return version->number;
    throw UsageError{formatted("'{}' is not a version of {}", text,
                               kind == SourceKind::Glsl
                                   ? "GLSL, such as 330"
                                   : "GLSL ES, which has 100, 300, 310 and 320")};
  }
  std::string digits(text);
  if (digits.size() == 3 && digits[1] == '.') digits.erase(1, 1);
  const u16 version = whole_number<u16>(digits).value_or(0);
  if (kind == SourceKind::Msl ? version >= 10 && version <= 39 : version >= 30 && version <= 69)
    return version;
  throw UsageError{
      formatted("'{}' is not a version of {}", text,
                kind == SourceKind::Msl ? "MSL, such as 2.1" : "the shader model, such as 5.0")};
}

// The input gets the stage, language and entry point that the flags before it gave.
void add_input(Parser& parser, std::string_view path) {
  const PendingFlags& pending = parser.pending;
  parser.invocation.inputs.push_back(
      {std::string(path), pending.stage, {}, pending.language, pending.entry, pending.entry});
}

// A flag after an input still supplies what that input lacks.
void apply_late_flags(const Parser& parser, Input& input) {
  const bool has_profile = parser.hlsl.stage || parser.hlsl.is_library;
  if (has_profile && !input.language && is_source(input) &&
      !lower_case(input.path).ends_with(".glsl"))
    input.language = driver::Language::Hlsl;
  if (parser.pending.stage && !input.forced_stage && !driver::stage_of_standard_ending(input.path))
    input.late_stage = parser.pending.stage;
  if (input.entry.empty()) input.entry = input.module_entry = parser.pending.entry;
}

void read_arguments(Invocation& invocation, std::span<const std::string_view> arguments,
                    std::string_view source_name) {
  Parser parser(invocation, arguments, source_name);
  switch (invocation.command) {
    case Command::Build: return read_build_arguments(parser);
    case Command::Dxc: return read_dxc_arguments(parser);
    case Command::Glslang: return read_glslang_arguments(parser);
    case Command::SpirvOpt: return read_spirv_opt_arguments(parser);
    default: return read_own_arguments(parser);
  }
}

}  // namespace

void read_own_arguments(Parser& parser) {
  while (!parser.unread.empty()) {
    const std::string_view word = parser.take();
    if (word == "-" || !word.starts_with('-') || word == parser.source_name) {
      add_input(parser, word);
    } else if (!parser.apply_flag(word)) {
      parser.refuse_unknown_flag(word);
    }
  }
  Invocation& invocation = parser.invocation;
  if (invocation.query != Query::None) return;
  if (invocation.inputs.empty() && !parser.source_name.empty())
    add_input(parser, parser.source_name);
  const PendingFlags& pending = parser.pending;
  driver::Request& request = parser.request;
  if (pending.spirv_minor) request.target.spirv_minor = pending.spirv_minor;
  if (!pending.emit_version.empty())
    request.output.emission.version = parse_emit_version(request.output, pending.emit_version);
  if (pending.emits_source && pending.disassembles) throw UsageError{"-S does not go with --emit"};
  check_hlsl_flags(request);
  for (Input& input : invocation.inputs) apply_late_flags(parser, input);
}

void read_build_arguments(Parser& parser) {
  std::vector<Input>& inputs = parser.invocation.inputs;
  while (!parser.unread.empty()) {
    const std::string_view word = parser.take();
    if (!word.starts_with('-')) {
      inputs.push_back({std::string(word)});
    } else if (!parser.apply_flag(word)) {
      parser.refuse_unknown_flag(word);
    }
  }
  if (parser.invocation.query != Query::None) return;
  if (inputs.empty()) throw UsageError{"'shale build' needs a manifest, or --jobs FILE"};
  if (inputs.size() > 1) throw UsageError{"'shale build' takes one manifest or one list of jobs"};
  BuildFlags& build = parser.invocation.build;
  build.path = inputs[0].path;
  if ((build.shard ? 1 : 0) + (build.shards_to_merge != 0 ? 1 : 0) + (build.watches ? 1 : 0) > 1)
    throw UsageError{"--shard, --merge and --watch do not go together"};
}

Invocation parse(Command command, std::span<const std::string_view> arguments,
                 std::string_view source_name) {
  Invocation invocation = defaults_of(command);
  if (command == Command::Dxc &&
      std::ranges::any_of(arguments, [](std::string_view each) { return each.starts_with('@'); })) {
    const std::vector<std::string> words = expand_response_files(arguments);
    read_arguments(invocation, std::vector<std::string_view>(words.begin(), words.end()),
                   source_name);
  } else {
    read_arguments(invocation, arguments, source_name);
  }
  return invocation;
}

Invocation parse_job(Command usual, std::span<const std::string_view> arguments,
                     std::string_view source_name) {
  const std::string_view first = arguments.empty() ? "" : arguments[0];
  const std::optional<Command> named = first == "compile"       ? Command::Compile
                                       : first.starts_with('-') ? std::nullopt
                                                                : drop_in_named(first);
  if (named == Command::Compile || named == Command::Glslc || named == Command::Dxc)
    return parse(*named, arguments.subspan(1), source_name);
  const bool is_for_dxc = std::ranges::any_of(
      arguments, [](std::string_view each) { return each == "-spirv" || each == "/spirv"; });
  return parse(is_for_dxc ? Command::Dxc : usual, arguments, source_name);
}

}  // namespace shale::options
