#pragma once

#include "cli/arguments.h"

namespace shale::cli {

// Where an input's product goes; "-" is standard output.
std::string output_path(const Request& request, const Input& input);

// Throws UsageError.
std::string escaped_for_make(std::string_view path);

// The product and the dependency rule, as far as they were asked for. Throws UsageError.
void write_outputs(const Request& request, const Input& input, const driver::Result& result);

// For the commands that make no module. Each throws UsageError.
void refuse_output_flags(const Request& request, std::string_view command);
// Refuses to write over an input.
void write_result(const Request& request, const std::string& path, std::string_view bytes);

}  // namespace shale::cli
