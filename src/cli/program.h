#pragma once

#include <functional>

#include "options/arguments.h"

namespace shale::cli {

// What the two programs do differently. `shale` is static and holds the compiler of source alone,
// so that it starts fast; it hands anything more to `shale-full`.
struct Program {
  std::function<int(const Invocation&)> compile;  // for compile, check and the fronts
  std::function<int(std::string_view command, std::span<const std::string_view> arguments)>
      execute;  // for run, diff, analyze and build
};

// Gives the exit code.
int run_program(const Program& program, int argc, char** argv);

// Writes to standard output. Throws UsageError.
void print(std::string_view text);
// Prints the help or the version, if the request asks for one.
bool answer_about_shale(const Invocation& invocation);

}  // namespace shale::cli
