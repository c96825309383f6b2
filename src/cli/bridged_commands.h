#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/job_flags.h"
#include "driver/running.h"
#include "report/reports.h"

// The commands that need the executor, SPIRV-Tools, SPIRV-Cross or Vulkan, and so are only in
// `shale-full`. Each returns the exit code, and throws UsageError.
namespace shale::cli {

// Serves compile, check and glslc for any input language, with --validate and --verify.
int compile_command(Invocation& invocation);
int run_command(Invocation& invocation);
int diff_command(Invocation& invocation);

// Gets a real driver's statistics, for `analyze`.
report::DriverAnswer ask_driver(const std::vector<u32>& module, const std::string& entry,
                                const std::string& device, const std::string& amd_family);

// The rest is shared by `run` and `diff`.

// If exactly one entry point is asked for, sets it on the input, since HLSL needs it to compile.
Input with_entry(Input input, std::span<const std::string> entries);

// Compiles an input, and returns the entry points that match `entries` and its stage. The list is
// empty if the input does not compile.
std::vector<driver::Runnable> load_input(const Invocation& invocation, const Input& input,
                                         std::span<const std::string> entries, Reporter& reporter);

// Returns the default path of the job file for a difference: in the current folder, and named after
// the shader.
std::string job_path_for(const std::string& shader_path);

}  // namespace shale::cli
