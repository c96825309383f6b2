#pragma once

#include "cli/overwriting.h"
#include "options/arguments.h"

namespace shale::cli {

// Where an input's product goes; "-" is standard output.
std::string output_path(const Invocation& invocation, const Input& input);

// The path, escaped as the target of a make rule. Throws UsageError.
std::string escaped_for_make(std::string_view path);

struct OutputFile {
  std::string path, bytes;
  OutputKind kind;
};

// The product and the dependency rule, as far as they were asked for. Throws UsageError.
std::vector<OutputFile> output_files(const Invocation& invocation, const Input& input,
                                     const driver::Result& result);
// Writes none if one would destroy a source file or another of them. Throws UsageError.
void write_files(const Invocation& invocation, std::span<const OutputFile> files);
// Both steps.
void write_outputs(const Invocation& invocation, const Input& input, const driver::Result& result);

// For the commands that make no module. Each throws UsageError.
void refuse_output_flags(const Invocation& invocation, std::string_view command);
// As write_files, for one report, picture or job file.
void write_result(const Invocation& invocation, const std::string& path, std::string_view bytes);

}  // namespace shale::cli
