// The part of `main` that the two programs share. `shale` is static and only compiles and analyzes
// GLSL and HLSL, so that it starts fast. It hands any other work to `shale-full`.
#pragma once

#include <functional>

#include "options/invocation.h"

namespace shale::cli {

// Parses the command line, answers --help and --version, and passes any other invocation to
// `execute`. Prints any UsageError, and returns the exit code.
int run_program(int argc, char** argv, const std::function<int(options::Invocation&)>& execute);

}  // namespace shale::cli
