// The part of `main` that the two programs share. `shale` is static and holds only the compiler of
// source, so that it starts fast. It hands any other work to `shale-full`.
#pragma once

#include <functional>

#include "options/invocation.h"

namespace shale::cli {

// Parses the command line, answers --help and --version, and passes any other invocation to
// `execute`. Prints a UsageError from either, and gives the exit code.
int run_program(int argc, char** argv, const std::function<int(options::Invocation&)>& execute);

}  // namespace shale::cli
