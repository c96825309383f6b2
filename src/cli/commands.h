#pragma once

#include "cli/arguments.h"

namespace shale::cli {

// The three commands differ only in the defaults that their flags then change.
Request compile_defaults();
Request check_defaults();
Request glslc_defaults();

// Gives the exit code. Throws UsageError.
int run(const Request& request);

std::string_view help_text();
std::string version_text();

}  // namespace shale::cli
