#pragma once

#include "cli/commands.h"
#include "cli/job_flags.h"
#include "driver/running.h"
#include "report/reports.h"

// Each gives the exit code, and throws UsageError.
namespace shale::cli {

// compile, check and glslc, for any language, and with --validate and --verify.
int compile_command(Invocation& invocation);
int run_command(Invocation& invocation);
int diff_command(Invocation& invocation);

DriverAnswer ask_driver(const std::vector<u32>& module, const std::string& entry,
                        const std::string& device, const std::string& amd_family);

// What `run` and `diff` share.

// HLSL is compiled for the entry point that is asked for.
Input with_entry(Input input, std::span<const std::string> entries);

// The entry points of an input that the flags ask for; none if it does not compile.
std::vector<driver::Runnable> load_input(const Invocation& invocation, const Input& input,
                                         std::span<const std::string> entries, Reporter& reporter);

// In the current folder, after the shader.
std::string job_path_for(const std::string& shader_path);

}  // namespace shale::cli
