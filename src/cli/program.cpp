#include "cli/program.h"

#include <new>

#include "cli/commands.h"
#include "cli/dxc.h"
#include "cli/report.h"
#include "cli/spirv_opt.h"

namespace shale::cli {
namespace {

Request defaults_of(std::string_view command) {
  if (command == "compile") return compile_defaults();
  if (command == "check") return check_defaults();
  if (command == "glslc") return glslc_defaults();
  Request request;
  request.wants_help = command == "--help" || command == "-h" || command == "help";
  request.wants_version = command == "--version";
  if (request.wants_help || request.wants_version) return request;
  SpellingSuggestion suggestion(command);
  for (const char* known : {"compile", "check", "run", "diff", "glslc", "dxc", "spirv-opt"})
    suggestion.offer(known);
  throw UsageError{
      formatted("'{}' is not a command{}", command,
                suggestion.hint().empty() ? "; see 'shale --help'" : suggestion.hint())};
}

int run_command_line(const Program& program, std::span<const std::string_view> words) {
  // Build systems take one path for their compiler, so a link named after a front is that command.
  const std::string_view name = words[0].substr(words[0].rfind('/') + 1);
  const bool is_link = name == "glslc" || name == "dxc" || name == "spirv-opt";
  if (!is_link && words.size() == 1) throw UsageError{"no command; see 'shale --help'"};
  const std::string_view command = is_link ? name : words[1];
  words = words.subspan(is_link ? 1 : 2);
  if (command == "run" || command == "diff") return program.execute(command, words);
  Request request = command == "dxc"         ? parse_dxc_arguments(words)
                    : command == "spirv-opt" ? parse_spirv_opt_arguments(words)
                                             : defaults_of(command);
  if (answer_about_shale(request)) return kSuccess;
  if (command != "dxc" && command != "spirv-opt") parse_arguments(words, request);
  return answer_about_shale(request) ? kSuccess : program.compile(request);
}

}  // namespace

void print(std::string_view text) {
  if (const int error = write_file("-", text))
    throw UsageError{formatted("cannot write to standard output: {}", describe_file_error(error))};
}

bool answer_about_shale(const Request& request) {
  if (request.wants_help || request.wants_version)
    print(request.wants_help ? std::string(help_text()) : version_text());
  return request.wants_help || request.wants_version;
}

int run_program(const Program& program, int argc, char** argv) {
  try {
    const std::vector<std::string_view> words(argv, argv + argc);
    return run_command_line(program, words);
  } catch (const UsageError& error) {
    write_error_stream("shale: error: " + error.message + '\n');
  } catch (const std::bad_alloc&) {
    write_error_stream("shale: error: out of memory\n");
  }
  return kUsageOrIoFault;
}

}  // namespace shale::cli
