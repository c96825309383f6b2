#pragma once

#include "options/arguments.h"

namespace shale::cli {

// These commands differ only in the defaults that their flags then change.
Invocation compile_defaults();
Invocation check_defaults();
Invocation glslc_defaults();
Invocation reflect_defaults();

// The path under which standard input is compiled.
constexpr std::string_view kStandardInputName = "<stdin>";

using Compiler = std::function<driver::Result(const std::string& path, FileContents source,
                                              const driver::Request& options)>;

// Throws UsageError if the flags do not suit the language of the input.
void check_language(const Invocation& invocation, const Input& input);

// For commands that compile by DXC's flags, but deliver only the module. Throws UsageError.
void refuse_side_outputs(const Invocation& invocation);

// For a result that needs validation where no validator is at hand.
void warn_of_skipped_validation(driver::Result& result, const std::string& path,
                                const driver::Request& options, std::string_view reason);

// Reads and compiles one input. Throws UsageError.
driver::Result compile_input(const Invocation& invocation, const Input& input,
                             const Compiler& compiler);

// Gives the exit code. Throws UsageError.
int run(const Invocation& invocation, const Compiler& compiler);

// The same for the stages of one pipeline. It writes all the outputs or none.
int run_linked(Invocation invocation, const Compiler& compiler);

// Gives each GLSL input what the stages before it declare, so that what has one name gets one
// place. Inputs of one stage follow each other likewise. Faults are left for their compiles to
// report.
void share_names(Invocation& invocation);

std::string_view help_text();
std::string version_text();

}  // namespace shale::cli
