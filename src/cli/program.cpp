#include "cli/program.h"

#include <new>
#include <optional>
#include <span>
#include <vector>

#include "cli/commands.h"
#include "options/help.h"
#include "options/parse.h"
#include "source/input_log.h"

namespace shale::cli {
namespace {

// Takes the command's name off `arguments`. Flags such as --help may stand in its place.
options::Command take_command(std::span<const std::string_view>& arguments) {
  if (arguments.empty()) throw UsageError{"no command; see 'shale --help'"};
  const std::string_view name = arguments[0];
  if (name == "--help" || name == "-h" || name == "--version") return options::Command::Help;
  arguments = arguments.subspan(1);
  return options::find_command(name);
}

// glslang ends with 1 for wrong usage and with 2 for a fault in a shader.
int as_glslang_exit_code(int code) {
  return code == kSuccess ? code : code == kShaderFault ? 2 : 1;
}

}  // namespace

int run_program(int argc, char** argv, const std::function<int(Invocation&)>& execute) {
  const std::vector<std::string_view> words(argv, argv + argc);
  std::span arguments = std::span(words).subspan(1);
  // Build systems take one path as their compiler, so a link that is named after a drop-in command
  // acts as that command.
  std::optional<options::Command> command = options::drop_in_named(words[0]);
  int code = kUsageOrIoFault;
  input_log::start();
  try {
    if (!command) command = take_command(arguments);
    Invocation invocation = options::parse(*command, arguments);
    const bool is_query = invocation.query != options::Query::None;
    if (is_query) print(answer_query(invocation));
    code = is_query ? kSuccess : execute(invocation);
  } catch (const UsageError& error) {
    output::write_error_stream("shale: error: " + error.message + '\n');
  } catch (const std::bad_alloc&) {
    output::write_error_stream("shale: error: out of memory\n");
  }
  return command == options::Command::Glslang ? as_glslang_exit_code(code) : code;
}

}  // namespace shale::cli
