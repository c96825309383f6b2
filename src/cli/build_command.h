#pragma once

#include <span>
#include <string_view>

namespace shale::cli::build {

// Gives the exit code. Throws UsageError.
int build_command(std::span<const std::string_view> arguments);

}  // namespace shale::cli::build
