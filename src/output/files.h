// Names the files that an invocation asks for, and writes them. Each function throws UsageError.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "options/invocation.h"
#include "output/overwriting.h"

namespace shale::output {

struct OutputFile {
  std::string path;  // "-" is standard output
  std::string bytes;
  OutputKind kind;
};

// Refuses, before anything is compiled, two outputs with the same path: the outputs of two inputs,
// or the message file of -Fe and any other output.
void check_output_paths(const options::Invocation& invocation);

// The make rule that lists what an input included.
std::string dependency_rule(const options::Invocation& invocation, const options::Input& input,
                            const driver::Result& result);

// All the files that the invocation asks for from one input's result.
std::vector<OutputFile> output_files(const options::Invocation& invocation,
                                     const options::Input& input, const driver::Result& result);

// Writes the files, but writes none if any would overwrite a source file or two share a path.
void write_files(const options::Invocation& invocation, std::span<const OutputFile> files);

// Writes one report, picture or job file, with the checks of write_files().
void write_result(const options::Invocation& invocation, const std::string& path,
                  std::string_view bytes);

}  // namespace shale::output
