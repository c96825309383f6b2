#include "cli/analyze_command.h"
#include "cli/bridged_commands.h"
#include "cli/build_command.h"
#include "cli/program.h"
#include "driver/spirv_input.h"

int main(int argc, char** argv) {
  using namespace shale::cli;
  const auto execute = [](std::string_view command, std::span<const std::string_view> arguments) {
    if (command == "analyze")
      return analyze_command(arguments, {shale::driver::compile_any, {}, ask_driver});
    if (command == "build") return build::build_command(arguments);
    return command == "run" ? run_command(arguments) : diff_command(arguments);
  };
  return run_program({compile_command, execute}, argc, argv);
}
