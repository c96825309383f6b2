#include "cli/outputs.h"

#include <algorithm>

#include "source/system.h"
#include "spirv/disassembler.h"

namespace shale::cli {
namespace {

// As glslc: in the current folder, and a stage's extension stays while any other goes.
std::string default_name(const Request& request, const Input& input) {
  constexpr const char* kSourceExtensions[] = {".opt.glsl", ".opt.glsl", ".metal", ".opt.hlsl"};
  const char* extension = request.options.product == driver::Product::Source
                              ? kSourceExtensions[raw(request.options.emission.kind)]
                          : request.options.product == driver::Product::Assembly ? ".spvasm"
                                                                                 : ".spv";
  if (const std::optional<Stage> stage =
          request.names_outputs_by_stage ? options_for(request, input).glsl.stage : std::nullopt)
    return std::string(info(*stage).extension) + extension;
  if (!request.output_per_input && request.options.product != driver::Product::Source &&
      request.dependencies != Dependencies::Only)
    return "a.spv";
  std::string name(system::file_name_of(input.path));
  const size_t dot = name.rfind('.');
  if (dot != std::string::npos && !driver::stage_from_path(name.substr(dot))) name.resize(dot);
  return name + extension;
}

std::string dependency_rule(const Request& request, const Input& input,
                            const driver::Result& result) {
  const bool names_product = !request.output.empty() && request.dependencies == Dependencies::Also;
  // -MT is written as it is given, as compilers do, so that it can name several targets.
  std::string rule =
      !request.dependency_target.empty()
          ? request.dependency_target
          : escaped_for_make(names_product ? request.output : default_name(request, input));
  rule += ": " + escaped_for_make(input.path);
  for (const std::string& path : result.included_paths) rule += ' ' + escaped_for_make(path);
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

void refuse_to_overwrite_sources(const std::string& path, const Input& input,
                                 const driver::Result& result) {
  const std::string target = identity_of_plain_file(path);
  if (target.empty()) return;
  const auto is_target = [&](const std::string& other) {
    return identity_of_plain_file(other) == target;
  };
  if (is_target(input.path) || std::ranges::any_of(result.included_paths, is_target))
    throw UsageError{formatted("writing '{}' would destroy a source file", path)};
}

}  // namespace

std::string escaped_for_make(std::string_view path) {
  if (path.find('\n') != std::string_view::npos)
    throw UsageError{"a path with a line break cannot be written in a dependency file"};
  std::string out;
  size_t backslashes = 0;
  for (const char c : path) {
    if (c == ' ' || c == '\t' || c == '#' || c == ':') out.append(backslashes + 1, '\\');
    if (c == '$') out += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    out += c;
  }
  return out;
}

std::string output_path(const Request& request, const Input& input) {
  if (!request.output.empty()) return request.output;
  const driver::Product product = request.options.product;
  const bool is_text = product == driver::Product::PreprocessedText ||
                       product == driver::Product::Reflection ||
                       (product == driver::Product::Source && request.inputs.size() == 1) ||
                       request.dependencies == Dependencies::Only;
  return is_text ? "-" : default_name(request, input);
}

void write_outputs(const Request& request, const Input& input, const driver::Result& result) {
  const auto write = [&](const std::string& path, std::string_view bytes) {
    if (!request.may_replace_input) refuse_to_overwrite_sources(path, input, result);
    if (const int error = write_file(path, bytes))
      throw UsageError{formatted("cannot write '{}': {}", path, describe_file_error(error))};
  };
  const std::string path = output_path(request, input);
  if (request.dependencies != Dependencies::None) {
    const std::string usual = request.dependencies == Dependencies::Only
                                  ? path
                                  : (path == "-" ? default_name(request, input) : path) + ".d";
    write(request.dependency_path.empty() ? usual : request.dependency_path,
          dependency_rule(request, input, result));
  }
  if (request.dependencies == Dependencies::Only) return;
  if (request.options.product != driver::Product::Binary) return write(path, result.text);
  if (request.format != WordFormat::Binary)
    write(path, request.format == WordFormat::Hexadecimal
                    ? words_as_hexadecimal(result.words, request.header_variable)
                    : words_as_text(result.words, request.format));
  const std::string_view bytes(reinterpret_cast<const char*>(result.words.data()),
                               result.words.size() * sizeof(u32));
  if (request.writes_binary && request.format == WordFormat::Binary) write(path, bytes);
  if (!request.header_path.empty())
    write(request.header_path, as_header(request.header_variable, bytes));
  if (!request.listing_path.empty()) write(request.listing_path, spirv::disassemble(result.words));
}

void refuse_output_flags(const Request& request, std::string_view command) {
  if (request.options.product != driver::Product::Binary ||
      request.dependencies != Dependencies::None || request.format != WordFormat::Binary ||
      request.validates || request.verifies)
    throw UsageError{formatted(
        "-S, -E, -M, -mfmt, --emit, --validate and --verify are not for 'shale {}'", command)};
}

void write_result(const Request& request, const std::string& path, std::string_view bytes) {
  for (const Input& input : request.inputs) {
    if (path != "-") refuse_to_overwrite_sources(path, input, {});
  }
  if (const int error = write_file(path, bytes))
    throw UsageError{formatted("cannot write '{}': {}", path, describe_file_error(error))};
}

}  // namespace shale::cli
