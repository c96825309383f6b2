#pragma once

#include "options/arguments.h"

namespace shale::cli {

// Whether shale's optimizer covers this pass of spirv-opt.
bool is_pass_of_optimizer(std::string_view flag);

// What a command line in spirv-opt's syntax asks for. Throws UsageError.
Invocation parse_spirv_opt_arguments(std::span<const std::string_view> arguments);

}  // namespace shale::cli
