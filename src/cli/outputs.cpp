#include "cli/outputs.h"

#include <algorithm>

#include "driver/stage_names.h"
#include "os/system.h"
#include "source/input_log.h"
#include "spirv/disassembler.h"

namespace shale::cli {
namespace {

// As glslc: in the current folder, and a stage's extension stays while any other goes.
std::string default_name(const Invocation& invocation, const Input& input) {
  constexpr const char* kSourceExtensions[] = {".opt.glsl", ".opt.glsl", ".metal", ".opt.hlsl"};
  const char* extension = invocation.options.output.product == driver::Product::Source
                              ? kSourceExtensions[raw(invocation.options.output.emission.kind)]
                          : invocation.options.output.product == driver::Product::Assembly
                              ? ".spvasm"
                              : ".spv";
  if (const std::optional<Stage> stage = invocation.names_outputs_by_stage
                                             ? options_for(invocation, input).input.glsl.stage
                                             : std::nullopt)
    return std::string(info(*stage).extension) + extension;
  if (!invocation.output_per_input &&
      invocation.options.output.product != driver::Product::Source &&
      invocation.dependencies != Dependencies::Only)
    return "a.spv";
  std::string name(system::file_name_of(input.path));
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return name + extension;
  const std::string ending = name.substr(dot);
  // a.vs and a.fs must not both give a.spv.
  const bool tells_stage =
      driver::stage_of_standard_ending(ending) ||
      (!input.forced_stage && !input.late_stage && driver::stage_of_file(ending));
  return name.substr(0, tells_stage ? name.size() : dot) + extension;
}

// Where a name stands in a rule decides which of its characters make takes for syntax.
enum class RulePart : u8 { Target, FirstPrerequisite, Prerequisite };

std::string escaped_in_rule(std::string_view path, RulePart part) {
  if (path.find_first_of("\r\n") != std::string_view::npos || path.ends_with('\\'))
    throw UsageError{
        "a path with a line break or a final backslash cannot be written in a dependency file"};
  const std::string_view special = part == RulePart::Target ? " \t#:%" : " \t#:|";
  std::string out;
  size_t backslashes = 0;
  for (const char c : path) {
    if (special.find(c) != std::string_view::npos) out.append(backslashes + 1, '\\');
    // make looks for a recipe both before and after it expands the line.
    if (c == ';') out.append(3 * backslashes + 3, '\\');
    if (c == '$') out += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    // No backslash keeps make from taking `=` for an assignment, but a function call does.
    out += c == '=' && part != RulePart::Prerequisite ? "$(strip =)" : std::string(1, c);
  }
  return out;
}

std::string dependency_rule(const Invocation& invocation, const Input& input,
                            const driver::Result& result) {
  const bool names_product =
      !invocation.output.empty() && invocation.dependencies == Dependencies::Also;
  // -MT is written as it is given, as compilers do, so that it can name several targets.
  std::string rule =
      !invocation.dependency_target.empty()
          ? invocation.dependency_target
          : escaped_for_make(names_product ? invocation.output : default_name(invocation, input));
  rule += ": " + escaped_in_rule(input.path, RulePart::FirstPrerequisite);
  for (const std::string& path : result.included_paths)
    rule += ' ' + escaped_in_rule(path, RulePart::Prerequisite);
  return rule + '\n';
}

std::string words_as_text(std::span<const u32> words, WordFormat format) {
  std::string out = format == WordFormat::CInitializer ? "{" : "";
  for (size_t i = 0; i < words.size(); ++i)
    out += formatted("{}{:#010x}", i == 0 ? "" : i % 4 == 0 ? ",\n" : ",", words[i]);
  return out + (format == WordFormat::CInitializer ? "}\n" : "\n");
}

// As glslang writes them: a list, or with a name an array.
std::string words_as_hexadecimal(std::span<const u32> words, const std::string& variable) {
  std::string out =
      variable.empty() ? "" : formatted("#pragma once\nconst uint32_t {}[] = {{\n", variable);
  for (size_t i = 0; i < words.size(); ++i)
    out += formatted("{}{:#010x}", i == 0 ? "\t" : i % 8 == 0 ? ",\n\t" : ",", words[i]);
  return out + (variable.empty() ? "\n" : "\n};\n");
}

std::string as_header(std::string_view variable, std::string_view bytes) {
  std::string out = formatted("const unsigned char {}[] = {{", variable);
  for (size_t i = 0; i < bytes.size(); ++i)
    out += formatted("{}{:#04x},", i % 16 == 0 ? "\n  " : " ", static_cast<u8>(bytes[i]));
  return out + "\n};\n";
}

// The log lacks the inputs that are still to be read.
void check_not_an_input(const Invocation& invocation, const std::string& path) {
  const std::string target = identity_of_plain_file(path);
  if (target.empty()) return;
  for (const Input& input : invocation.inputs) {
    if (identity_of_plain_file(input.path) == target)
      throw UsageError{formatted("writing '{}' would destroy a source file", path)};
  }
}

// Source that shale wrote earlier looks like any shader, so here only the command line can tell:
// `-o *.frag` gives `-o a.frag b.frag`, with two names of one folder and ending.
void check_not_from_glob(const Invocation& invocation, const OutputFile& file) {
  if (file.kind != OutputKind::Source || !invocation.output_precedes_inputs ||
      file.path != invocation.output)
    return;
  const std::string& input = invocation.inputs[0].path;
  const auto ending = [](const std::string& path) { return path.substr(path.rfind('.') + 1); };
  if (system::folder_of(file.path) != system::folder_of(input) ||
      ending(file.path) != ending(input))
    return;
  if (const std::string old = read_old_output(file.path).bytes; !old.empty() && old != file.bytes)
    throw UsageError{
        formatted("writing '{}' would destroy a source file if -o lacks its value; to replace it, "
                  "put -o after the input",
                  file.path)};
}

void write_or_throw(const std::string& path, std::string_view bytes) {
  if (const int error = write_file(path, bytes))
    throw UsageError{formatted("cannot write '{}': {}", path, describe_file_error(error))};
}

}  // namespace

std::string escaped_for_make(std::string_view path) {
  return escaped_in_rule(path, RulePart::Target);
}

std::string output_path(const Invocation& invocation, const Input& input) {
  if (!invocation.output.empty()) return invocation.output;
  const driver::Product product = invocation.options.output.product;
  const bool is_text = product == driver::Product::PreprocessedText ||
                       product == driver::Product::Reflection ||
                       (product == driver::Product::Source && invocation.inputs.size() == 1) ||
                       invocation.dependencies == Dependencies::Only;
  return is_text ? "-" : default_name(invocation, input);
}

std::vector<OutputFile> output_files(const Invocation& invocation, const Input& input,
                                     const driver::Result& result) {
  std::vector<OutputFile> files;
  const std::string path = output_path(invocation, input);
  if (invocation.dependencies != Dependencies::None) {
    const std::string usual = invocation.dependencies == Dependencies::Only
                                  ? path
                                  : (path == "-" ? default_name(invocation, input) : path) + ".d";
    files.push_back({invocation.dependency_path.empty() ? usual : invocation.dependency_path,
                     dependency_rule(invocation, input, result), OutputKind::Other});
  }
  if (invocation.dependencies == Dependencies::Only) return files;
  if (const driver::Product product = invocation.options.output.product;
      product != driver::Product::Binary) {
    files.push_back({path, result.text,
                     product == driver::Product::Assembly     ? OutputKind::ModuleText
                     : product == driver::Product::Reflection ? OutputKind::Other
                                                              : OutputKind::Source});
    return files;
  }
  if (invocation.format != WordFormat::Binary)
    files.push_back({path,
                     invocation.format == WordFormat::Hexadecimal
                         ? words_as_hexadecimal(result.words, invocation.header_variable)
                         : words_as_text(result.words, invocation.format),
                     OutputKind::ModuleText});
  const std::string_view bytes(reinterpret_cast<const char*>(result.words.data()),
                               result.words.size() * sizeof(u32));
  if (invocation.writes_binary && invocation.format == WordFormat::Binary)
    files.push_back({path, std::string(bytes), OutputKind::Module});
  if (!invocation.header_path.empty())
    files.push_back({invocation.header_path, as_header(invocation.header_variable, bytes),
                     OutputKind::ModuleText});
  if (!invocation.listing_path.empty())
    files.push_back(
        {invocation.listing_path, spirv::disassemble(result.words), OutputKind::ModuleText});
  return files;
}

void write_files(const Invocation& invocation, std::span<const OutputFile> files) {
  for (const OutputFile& file : files) {
    for (const OutputFile& earlier : std::span(files.data(), &file))
      check_distinct(earlier.path, file.path);
    // spirv-opt may replace its input.
    if (invocation.may_replace_input && input_log::has(file.path)) continue;
    check_not_an_input(invocation, file.path);
    check_replaceable(file.path, file.kind);
    check_not_from_glob(invocation, file);
  }
  for (const OutputFile& file : files) write_or_throw(file.path, file.bytes);
}

void write_outputs(const Invocation& invocation, const Input& input, const driver::Result& result) {
  write_files(invocation, output_files(invocation, input, result));
}

void refuse_output_flags(const Invocation& invocation, std::string_view command) {
  if (invocation.options.output.product != driver::Product::Binary ||
      invocation.dependencies != Dependencies::None || invocation.format != WordFormat::Binary ||
      invocation.validates || invocation.verifies)
    throw UsageError{formatted(
        "-S, -E, -M, -mfmt, --emit, --validate and --verify are not for 'shale {}'", command)};
}

void write_result(const Invocation& invocation, const std::string& path, std::string_view bytes) {
  const OutputFile file{path, std::string(bytes), OutputKind::Other};
  write_files(invocation, {&file, 1});
}

}  // namespace shale::cli
