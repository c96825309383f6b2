#pragma once

#include "options/arguments.h"

namespace shale::cli {

// What a command line in DXC's syntax asks for. Throws UsageError.
Invocation parse_dxc_arguments(std::span<const std::string_view> arguments);

}  // namespace shale::cli
