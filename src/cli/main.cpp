#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "cli/analyze/command.h"
#include "cli/commands.h"
#include "cli/program.h"

namespace shale::cli {
namespace {

#ifdef _WIN32
[[noreturn]] void hand_over(char** /*argv*/) {
  throw UsageError{
      "on Windows shale only compiles, checks and analyzes GLSL and HLSL; this needs Linux"};
}
#else
[[noreturn]] void hand_over(char** argv) {
  std::string path(PATH_MAX, '\0');
  path.resize(static_cast<size_t>(
      std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0)));
  path = path.substr(0, path.rfind('/') + 1) + "shale-full";
  execv(path.c_str(), argv);
  throw UsageError{formatted("this needs '{}', which must stand beside shale: {}", path,
                             describe_file_error(errno))};
}
#endif

bool is_plain_compile(const Request& request) {
  const driver::Product product = request.options.product;
  return product != driver::Product::Source && product != driver::Product::Reflection &&
         !request.validates && !request.verifies && std::ranges::all_of(request.inputs, is_source);
}

int compile(char** argv, const Request& request) {
  if (!is_plain_compile(request)) hand_over(argv);
  return run(request, driver::compile);
}

int execute(char** argv, std::string_view command, std::span<const std::string_view> arguments) {
  if (command != "analyze") hand_over(argv);
  return analyze_command(arguments, {driver::compile, std::bind_front(hand_over, argv), {}});
}

}  // namespace
}  // namespace shale::cli

int main(int argc, char** argv) {
  using namespace shale::cli;
  return run_program({std::bind_front(compile, argv), std::bind_front(execute, argv)}, argc, argv);
}
