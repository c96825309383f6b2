#include "options/command.h"

#include <algorithm>

#include "os/paths.h"

namespace shale::options {
namespace {

constexpr std::string_view kUsualExitCodes =
    "0 for success, 1 for a fault in a shader, 2 for wrong usage or a file that cannot be read or "
    "written.";

constexpr CommandInfo kCommands[] = {
    {Command::Compile, "compile", "FILE... [-o OUT]", "compile and optimize",
     "Compiles each file to SPIR-V, or with --emit to source. By default it optimizes, assigns "
     "missing bindings and locations, and targets the earliest Vulkan that has what the shader "
     "uses.",
     kUsualExitCodes},
    {Command::Check, "check", "FILE...", "report faults and write nothing",
     "Reports what 'shale compile' would, without optimizing or writing anything.",
     kUsualExitCodes},
    {Command::Run, "run", "FILE [FILE]", "run without a GPU, and report undefined behaviour",
     "Runs one shader, or a vertex and a fragment shader, on the CPU. It prints the results, and "
     "reports undefined behaviour with its source line.",
     kUsualExitCodes},
    {Command::Diff, "diff", "A B", "tell whether two shaders compute the same",
     "Runs two shaders on many inputs and compares their results. If they differ, it writes a job "
     "file with which 'shale run' repeats the difference.",
     "0 if no difference is found, 1 for a difference, 2 if the shaders cannot be compared."},
    {Command::Analyze, "analyze", "FILE...", "estimate the cost on a GPU, and say what causes it",
     "Estimates the cycles and registers that each shader needs on a GPU core, and names the lines "
     "and variables that cause them.",
     kUsualExitCodes},
    {Command::Build, "build", "MANIFEST", "compile many shaders and permutations, with a cache",
     "Compiles the shaders and permutations that a YAML manifest or a job list names, on all "
     "cores. The flags of the compiles go into that file.",
     kUsualExitCodes},
    {Command::Reflect, "reflect", "FILE", "print the interface as JSON",
     "Prints a shader's resources, inputs and outputs as JSON, and tells which of them the "
     "optimized shader uses.",
     kUsualExitCodes},
    {Command::Glslc, "glslc", "...", "a drop-in for glslc, with its defaults",
     "Replaces glslc. By default it does not optimize, targets Vulkan 1.0, writes a.spv, and "
     "assigns no bindings or locations.",
     kUsualExitCodes, "glslc"},
    {Command::Glslang, "glslang", "...", "a drop-in for glslang, with its flags",
     "Replaces glslang. Without -V or -G it only validates, by OpenGL's rules. Flags that start "
     "with two dashes may be in either case.",
     "0 for success, 2 for a fault in a shader, 1 for wrong usage, as in glslang.", "glslang"},
    {Command::Dxc, "dxc", "-spirv -T PROFILE [-E NAME] FILE [-Fo OUT]",
     "a drop-in for dxc -spirv, with its flags",
     "Replaces dxc -spirv. A flag may start with / in place of -, and @FILE reads more arguments "
     "from a file. With no output file, the assembly goes to standard output.",
     kUsualExitCodes, "DXC"},
    {Command::SpirvOpt, "spirv-opt", "...", "a drop-in for spirv-opt, with its flags",
     "Replaces spirv-opt for one binary module, which is standard input unless a file is named. "
     "The output may replace the input.",
     kUsualExitCodes, "spirv-opt"},
    {Command::Help, "help", "[COMMAND]", "list a command's flags",
     "Prints the list of commands, or the flags of one command.", "0, or 2 for wrong usage."}};

static_assert(std::ranges::all_of(kCommands,
                                  [](const CommandInfo& each) {
                                    return &each == &kCommands[raw(each.command)];
                                  }),
              "info() indexes the table by Command");

}  // namespace

std::span<const CommandInfo> commands() { return kCommands; }

const CommandInfo& info(Command command) { return kCommands[raw(command)]; }

std::optional<Command> command_named(std::string_view name) {
  const auto* found = std::ranges::find(kCommands, name, &CommandInfo::name);
  return found == std::end(kCommands) ? std::nullopt : std::optional(found->command);
}

std::optional<Command> drop_in_named(std::string_view program_path) {
  std::string_view name = os::file_name_of(program_path);
  if (name.ends_with(".exe")) name = name.substr(0, name.rfind('.'));
  if (name.starts_with("shale-")) name.remove_prefix(name.find('-') + 1);
  const std::optional<Command> command =
      command_named(name == "glslangValidator" ? "glslang" : name);
  return command && !info(*command).peer.empty() ? command : std::nullopt;
}

}  // namespace shale::options
