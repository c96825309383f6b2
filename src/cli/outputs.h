#pragma once

#include "cli/arguments.h"

namespace shale::cli {

// Where an input's product goes; "-" is standard output.
std::string output_path(const Request& request, const Input& input);

// Throws UsageError.
std::string escaped_for_make(std::string_view path);

// The product and the dependency rule, as far as they were asked for. Throws UsageError.
void write_outputs(const Request& request, const Input& input, const driver::Result& result);

}  // namespace shale::cli
