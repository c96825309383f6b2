// The commands that compile: compile, check, reflect and the drop-ins. This header also imports the
// names that every command uses into `cli`. Each function throws UsageError.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "options/invocation.h"
#include "output/files.h"
#include "output/streams.h"
#include "report/diagnostics.h"

namespace shale::cli {

using options::Input;
using options::Invocation;
using options::kShaderFault;
using options::kSuccess;
using options::kUsageOrIoFault;
using options::UsageError;
using output::print;
using output::write_result;
using report::Reporter;

// The path under which standard input is compiled.
constexpr std::string_view kStandardInputName = "<stdin>";

// How this program compiles one file. Only `shale-full` can read SPIR-V and write source.
using Compiler = std::function<driver::Result(const std::string& path, FileContents source,
                                              const driver::Request& request)>;

// Reads and compiles one input.
driver::Result compile_input(const Invocation& invocation, const Input& input,
                             const Compiler& compiler);

// Compiles all the inputs, reports on them and writes their outputs. Gives the exit code.
int compile_all(Invocation& invocation, const Compiler& compiler);

// Does the same for the stages of one pipeline. It writes no output unless all stages compile.
int compile_pipeline(const Invocation& invocation, const Compiler& compiler);

// Gives each GLSL input the declarations of the stages before it, so that equal names get equal
// bindings and locations. Inputs of one stage are chained in the order of the command line. Faults
// in the shaders are left for the real compiles to report.
void share_names(Invocation& invocation);

}  // namespace shale::cli
