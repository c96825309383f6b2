#include "cli/program.h"

#include <new>

#include "cli/commands.h"
#include "cli/dxc.h"
#include "cli/glslang.h"
#include "cli/report.h"
#include "cli/spirv_opt.h"
#include "os/system.h"
#include "source/input_log.h"

namespace shale::cli {
namespace {

Invocation defaults_of(std::string_view command) {
  if (command == "compile") return compile_defaults();
  if (command == "check") return check_defaults();
  if (command == "reflect") return reflect_defaults();
  if (command == "glslc") return glslc_defaults();
  Invocation invocation;
  invocation.wants_help = command == "--help" || command == "-h" || command == "help";
  invocation.wants_version = command == "--version";
  if (invocation.wants_help || invocation.wants_version) return invocation;
  SpellingSuggestion suggestion(command);
  for (const char* known : {"compile", "check", "run", "diff", "analyze", "build", "reflect",
                            "glslc", "glslang", "dxc", "spirv-opt"})
    suggestion.offer(known);
  throw UsageError{
      formatted("'{}' is not a command{}", command,
                suggestion.hint().empty() ? "; see 'shale --help'" : suggestion.hint())};
}

int run_command(const Program& program, std::string_view command,
                std::span<const std::string_view> words) {
  if (command == "run" || command == "diff" || command == "analyze" || command == "build")
    return program.execute(command, words);
  const bool has_own_flags = command == "dxc" || command == "spirv-opt" || command == "glslang";
  Invocation invocation = command == "dxc"         ? parse_dxc_arguments(words)
                          : command == "spirv-opt" ? parse_spirv_opt_arguments(words)
                          : command == "glslang"   ? parse_glslang_arguments(words)
                                                   : defaults_of(command);
  if (answer_about_shale(invocation)) return kSuccess;
  if (!has_own_flags) parse_arguments(words, invocation);
  return answer_about_shale(invocation) ? kSuccess : program.compile(invocation);
}

// Build systems take one path for their compiler, so a link named after a front is that command.
std::string_view front_named(std::string_view path) {
  std::string_view name = system::file_name_of(path);
  if (name.ends_with(".exe")) name = name.substr(0, name.rfind('.'));
  if (name.starts_with("shale-")) name.remove_prefix(name.find('-') + 1);
  if (name == "glslangValidator") return "glslang";
  return name == "glslc" || name == "glslang" || name == "dxc" || name == "spirv-opt" ? name : "";
}

}  // namespace

void print(std::string_view text) {
  if (const int error = write_file("-", text))
    throw UsageError{formatted("cannot write to standard output: {}", describe_file_error(error))};
}

bool answer_about_shale(const Invocation& invocation) {
  if (invocation.wants_help || invocation.wants_version)
    print(invocation.wants_help ? std::string(help_text()) : version_text());
  return invocation.wants_help || invocation.wants_version;
}

int run_program(const Program& program, int argc, char** argv) {
  const std::vector<std::string_view> words(argv, argv + argc);
  const std::string_view front = front_named(words[0]),
                         command = front.empty() && argc > 1 ? words[1] : front;
  int code = kUsageOrIoFault;
  input_log::start();
  try {
    if (command.empty()) throw UsageError{"no command; see 'shale --help'"};
    code = run_command(program, command, std::span(words).subspan(front.empty() ? 2 : 1));
  } catch (const UsageError& error) {
    write_error_stream("shale: error: " + error.message + '\n');
  } catch (const std::bad_alloc&) {
    write_error_stream("shale: error: out of memory\n");
  }
  return command == "glslang" ? as_glslang_exit_code(code) : code;
}

}  // namespace shale::cli
