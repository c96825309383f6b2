#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "cli/analyze_command.h"
#include "cli/commands.h"
#include "cli/program.h"

namespace shale::cli {
namespace {

// Comes back only if it fails, with the reason.
#ifdef _WIN32
std::string start_full_program(char** /*argv*/) {
  return "on Windows shale only compiles, checks and analyzes GLSL and HLSL; this needs Linux";
}
#else
std::string start_full_program(char** argv) {
  std::string path(PATH_MAX, '\0');
  path.resize(static_cast<size_t>(
      std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0)));
  path = path.substr(0, path.rfind('/') + 1) + "shale-full";
  execv(path.c_str(), argv);
  return formatted("this needs '{}', which must stand beside shale: {}", path,
                   describe_file_error(errno));
}
#endif

[[noreturn]] void hand_over(char** argv) { throw UsageError{start_full_program(argv)}; }

// Makes standard input give `text` again, for the program that takes over.
bool refill_standard_input(const std::string& text) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  return file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
         std::fflush(file.get()) == 0 && lseek(fileno(file.get()), 0, SEEK_SET) == 0 &&
         dup2(fileno(file.get()), STDIN_FILENO) == STDIN_FILENO;
}

bool is_plain_compile(const Invocation& invocation) {
  const driver::Product product = invocation.options.output.product;
  return product != driver::Product::Source && product != driver::Product::Reflection &&
         !invocation.validates && !invocation.verifies &&
         std::ranges::all_of(invocation.inputs, is_source);
}

int compile(char** argv, const Invocation& invocation) {
  if (!is_plain_compile(invocation)) hand_over(argv);
  std::optional<std::string> piped;
  return run(invocation,
             [&](const std::string& path, FileContents source, const driver::Request& options) {
               if (path == kStandardInputName) piped = source.bytes;
               driver::Result result = driver::compile(path, std::move(source), options);
               if (!result.succeeded || !result.needs_validation) return result;
               warn_of_skipped_validation(result, path, options,
                                          !piped || refill_standard_input(*piped)
                                              ? start_full_program(argv)
                                              : "standard input cannot be passed on to shale-full");
               return result;
             });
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
