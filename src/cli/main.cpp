#include <new>

#include "cli/commands.h"
#include "cli/report.h"

namespace shale::cli {
namespace {

int print(std::string_view text) { return write_file("-", text) == 0 ? kSuccess : kUsageOrIoFault; }

Request defaults_of(std::string_view command) {
  if (command == "compile") return compile_defaults();
  if (command == "check") return check_defaults();
  if (command == "glslc") return glslc_defaults();
  SpellingSuggestion suggestion(command);
  for (const char* known : {"compile", "check", "glslc"}) suggestion.offer(known);
  throw UsageError{
      formatted("'{}' is not a command{}", command,
                suggestion.hint().empty() ? "; see 'shale --help'" : suggestion.hint())};
}

int run_command_line(std::span<const std::string_view> words) {
  // Build systems take one path for their compiler, so a link named glslc is that command.
  const bool is_glslc = words[0].substr(words[0].rfind('/') + 1) == "glslc";
  if (!is_glslc && words.size() == 1) throw UsageError{"no command; see 'shale --help'"};
  const std::string_view command = is_glslc ? "glslc" : words[1];
  if (command == "--help" || command == "-h" || command == "help") return print(help_text());
  if (command == "--version") return print(version_text());
  Request request = defaults_of(command);
  parse_arguments(words.subspan(is_glslc ? 1 : 2), request);
  if (request.wants_help) return print(help_text());
  return request.wants_version ? print(version_text()) : run(request);
}

}  // namespace
}  // namespace shale::cli

int main(int argc, char** argv) {
  using namespace shale::cli;
  try {
    const std::vector<std::string_view> words(argv, argv + argc);
    return run_command_line(words);
  } catch (const UsageError& error) {
    write_error_stream("shale: error: " + error.message + '\n');
  } catch (const std::bad_alloc&) {
    write_error_stream("shale: error: out of memory\n");
  }
  return kUsageOrIoFault;
}
