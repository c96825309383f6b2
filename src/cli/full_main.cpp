// The program `shale-full`, which has every command and needs shared libraries.
#include "cli/analyze_command.h"
#include "cli/bridged_commands.h"
#include "cli/build_command.h"
#include "cli/program.h"
#include "driver/spirv_input.h"

int main(int argc, char** argv) {
  using namespace shale::cli;
  using shale::options::Command;
  return run_program(argc, argv, [](Invocation& invocation) {
    switch (invocation.command) {
      case Command::Run: return run_command(invocation);
      case Command::Diff: return diff_command(invocation);
      case Command::Build: return build_command(invocation.build);
      case Command::Analyze:
        return analyze_command(invocation, {shale::driver::compile_any, {}, ask_driver});
      default: return compile_command(invocation);
    }
  });
}
