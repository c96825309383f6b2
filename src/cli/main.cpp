// The static program `shale`. It compiles and analyzes source itself, and for anything else it
// replaces its process by `shale-full`, with the same arguments.
#include <algorithm>
#include <functional>
#include <optional>

#include "cli/analyze_command.h"
#include "cli/commands.h"
#include "cli/program.h"
#include "driver/skipped_validation.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/process.h"

namespace shale::cli {
namespace {

// Replaces this process by `shale-full`. It returns only on failure, with the reason.
std::string start_full_program(char** argv) {
  if (os::kIsWindows)
    return "on Windows shale only compiles, checks and analyzes GLSL and HLSL; this needs Linux";
  const std::string path = formatted("{}shale-full", os::folder_of(os::executable_path()));
  const int error = os::replace_process(path, argv);
  return formatted("this needs '{}', which must stand beside shale: {}", path,
                   describe_file_error(error));
}

[[noreturn]] void hand_over(char** argv) { throw UsageError{start_full_program(argv)}; }

bool is_plain_compile(const Invocation& invocation) {
  return invocation.request.output.product != driver::Product::Source && !invocation.validates &&
         !invocation.verifies && std::ranges::all_of(invocation.inputs, options::is_source);
}

// Only compiling shows whether a shader holds inline SPIR-V, which `shale-full` must validate.
int compile(char** argv, Invocation& invocation) {
  std::optional<std::string> piped;
  return compile_all(invocation, [&](const std::string& path, FileContents source,
                                     const driver::Request& request) {
    if (path == kStandardInputName) piped = source.bytes;
    driver::Result result = driver::compile(path, std::move(source), request);
    if (!result.succeeded || !result.needs_validation) return result;
    warn_of_skipped_validation(result, path, request,
                               !piped || os::refill_standard_input(*piped)
                                   ? start_full_program(argv)
                                   : "standard input cannot be passed on to shale-full");
    return result;
  });
}

int execute(char** argv, Invocation& invocation) {
  using options::Command;
  const Command command = invocation.command;
  if (command == Command::Analyze)
    return analyze_command(invocation, {driver::compile, std::bind_front(hand_over, argv), {}});
  if (command == Command::Run || command == Command::Diff || command == Command::Build ||
      !is_plain_compile(invocation))
    hand_over(argv);
  return compile(argv, invocation);
}

}  // namespace
}  // namespace shale::cli

int main(int argc, char** argv) {
  return shale::cli::run_program(argc, argv, std::bind_front(shale::cli::execute, argv));
}
