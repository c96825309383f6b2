// Turns a list of arguments into an Invocation. Each function throws UsageError.
#pragma once

#include <span>
#include <string_view>

#include "options/invocation.h"

namespace shale::options {

// Reads the arguments that follow `command`. A caller that holds the source in memory passes its
// name as `source_name`: that is then the input if the arguments name none, and is never taken for
// a flag.
Invocation parse(Command command, std::span<const std::string_view> arguments,
                 std::string_view source_name = {});

// Reads the arguments of one compile in a job list or a library call. They are glslc's or DXC's if
// the first word names that program, and DXC's if -spirv is among them. Otherwise they are read as
// arguments of the command `usual`, or of `shale compile` if the first word is "compile".
Invocation parse_job(Command usual, std::span<const std::string_view> arguments,
                     std::string_view source_name = {});

}  // namespace shale::options
