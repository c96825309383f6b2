#include "output/files.h"

#include <algorithm>

#include "driver/stage_names.h"
#include "os/files.h"
#include "os/paths.h"
#include "output/formats.h"
#include "source/input_log.h"
#include "spirv/disassembler.h"

namespace shale::output {
namespace {

using driver::Product;
using options::Dependencies;
using options::Input;
using options::Invocation;
using options::UsageError;
using options::WordFormat;

// As glslc does, this names a file in the current folder. An ending that gives the stage is kept,
// and any other is replaced: a.frag gives a.frag.spv, and a.glsl gives a.spv.
std::string default_name(const Invocation& invocation, const Input& input) {
  constexpr const char* kSourceExtensions[] = {".opt.glsl", ".opt.glsl", ".metal", ".opt.hlsl"};
  const driver::OutputSettings& settings = invocation.request.output;
  const char* extension = settings.product == Product::Source
                              ? kSourceExtensions[raw(settings.emission.kind)]
                          : settings.product == Product::Assembly ? ".spvasm"
                                                                  : ".spv";
  if (const std::optional<Stage> stage =
          invocation.names_outputs_by_stage ? stage_of(input) : std::nullopt)
    return std::string(info(*stage).extension) + extension;
  if (!invocation.output_per_input && settings.product != Product::Source &&
      invocation.dependencies != Dependencies::Only)
    return "a.spv";
  std::string name(os::file_name_of(input.path));
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return name + extension;
  const std::string ending = name.substr(dot);
  // a.vs and a.fs must not both give a.spv.
  const bool tells_stage =
      driver::stage_of_standard_ending(ending) ||
      (!input.forced_stage && !input.late_stage && driver::stage_of_file(ending));
  return name.substr(0, tells_stage ? name.size() : dot) + extension;
}

std::string output_path(const Invocation& invocation, const Input& input) {
  if (!invocation.output.empty()) return invocation.output;
  const Product product = invocation.request.output.product;
  const bool is_printed = product == Product::PreprocessedText || product == Product::Reflection ||
                          (product == Product::Source && invocation.inputs.size() == 1) ||
                          invocation.dependencies == Dependencies::Only;
  return is_printed ? "-" : default_name(invocation, input);
}

// The input log has only the files that have been read, and some inputs may not have been read yet.
void check_not_an_input(const Invocation& invocation, const std::string& path) {
  const std::string target = os::identity_of_regular_file(path);
  if (target.empty()) return;
  for (const Input& input : invocation.inputs) {
    if (os::identity_of_regular_file(input.path) == target)
      throw UsageError{formatted("writing '{}' would destroy a source file", path)};
  }
}

// Source that shale wrote earlier looks like any other shader, so its contents cannot show whether
// it may be replaced. But the command line shows the usual mistake: `-o *.frag` becomes `-o a.frag
// b.frag`, where the output comes first and has the input's folder and ending.
void check_not_from_glob(const Invocation& invocation, const OutputFile& file) {
  if (file.kind != OutputKind::Source || !invocation.output_precedes_inputs ||
      file.path != invocation.output)
    return;
  const std::string& input = invocation.inputs[0].path;
  const auto ending = [](const std::string& path) { return path.substr(path.rfind('.') + 1); };
  if (os::folder_of(file.path) != os::folder_of(input) || ending(file.path) != ending(input))
    return;
  if (const std::string old = read_old_output(file.path).bytes; !old.empty() && old != file.bytes)
    throw UsageError{
        formatted("writing '{}' would destroy a source file if -o lacks its value; to replace it, "
                  "put -o after the input",
                  file.path)};
}

}  // namespace

void check_output_paths(const Invocation& invocation) {
  for (const std::string* other :
       {&invocation.output, &invocation.header_path, &invocation.listing_path,
        &invocation.dependency_path, &invocation.debug_path}) {
    if (!invocation.messages_path.empty() && !other->empty())
      check_distinct(*other, invocation.messages_path);
  }
  if (invocation.inputs.size() == 1 || !invocation.writes_output) return;
  std::vector<std::string> paths;
  paths.reserve(invocation.inputs.size());
  for (const Input& input : invocation.inputs) paths.push_back(output_path(invocation, input));
  std::ranges::sort(paths);
  const auto clash = std::ranges::adjacent_find(paths);
  if (clash != paths.end() && *clash != "-")
    throw UsageError{formatted("two inputs would both be written to '{}'", *clash)};
}

std::string dependency_rule(const Invocation& invocation, const Input& input,
                            const driver::Result& result) {
  // As in C compilers, -MT is not escaped, so that it can name several targets.
  if (!invocation.dependency_target.empty())
    return make_rule(invocation.dependency_target, input.path, result.included_paths);
  const bool names_product =
      !invocation.output.empty() && invocation.dependencies == Dependencies::Also;
  const std::string product = !invocation.dependency_product.empty() ? invocation.dependency_product
                              : names_product                        ? invocation.output
                                              : default_name(invocation, input);
  return make_rule(escaped_for_make(product), input.path, result.included_paths);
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
  if (const Product product = invocation.request.output.product; product != Product::Binary) {
    files.push_back({path, result.text,
                     product == Product::Assembly     ? OutputKind::ModuleText
                     : product == Product::Reflection ? OutputKind::Other
                                                      : OutputKind::Source});
    return files;
  }
  const std::string_view bytes = bytes_of(result.words);
  if (invocation.format != WordFormat::Binary) {
    files.push_back({path,
                     words_as_text(result.words, invocation.format, invocation.header_variable),
                     OutputKind::ModuleText});
  } else if (invocation.writes_binary) {
    files.push_back({path, std::string(bytes), OutputKind::Module});
  }
  if (!invocation.header_path.empty())
    files.push_back({invocation.header_path, bytes_as_c_array(bytes, invocation.header_variable),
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
    if (invocation.may_replace_input && input_log::has(file.path)) continue;
    check_not_an_input(invocation, file.path);
    check_replaceable(file.path, file.kind);
    check_not_from_glob(invocation, file);
  }
  for (const OutputFile& file : files) {
    if (const int error = write_file(file.path, file.bytes))
      throw UsageError{formatted("cannot write '{}': {}", file.path, describe_file_error(error))};
  }
}

void write_result(const Invocation& invocation, const std::string& path, std::string_view bytes) {
  const OutputFile file{path, std::string(bytes), OutputKind::Other};
  write_files(invocation, {&file, 1});
}

}  // namespace shale::output
