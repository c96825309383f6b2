// The commands of the program, with the text that introduces each in the help and the man page.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/integers.h"

namespace shale::options {

enum class Command : u8 {
  Compile,
  Check,
  Run,
  Diff,
  Analyze,
  Build,
  Reflect,
  Glslc,
  Glslang,
  Dxc,
  SpirvOpt,
  Help,
};

struct CommandInfo {
  Command command;
  std::string_view name;
  std::string_view arguments;  // as the usage line shows them
  std::string_view summary;    // for the list of commands
  std::string_view description;
  std::string_view exit_codes;
  std::string_view peer = {};  // the program that a drop-in command replaces
};

std::span<const CommandInfo> commands();
const CommandInfo& info(Command command);

std::optional<Command> command_named(std::string_view name);

// Finds the drop-in command that a program is named after, such as "bin/shale-dxc" or
// "glslangValidator.exe".
std::optional<Command> drop_in_named(std::string_view program_path);

// A set of commands, with one bit for each.
using Commands = u16;

constexpr Commands only(Command command) { return static_cast<Commands>(1U << raw(command)); }

}  // namespace shale::options
