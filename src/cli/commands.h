#pragma once

#include "options/arguments.h"

namespace shale::cli {

// These commands differ only in the defaults that their flags then change.
Request compile_defaults();
Request check_defaults();
Request glslc_defaults();
Request reflect_defaults();

// The path under which standard input is compiled.
constexpr std::string_view kStandardInputName = "<stdin>";

using Compiler = std::function<driver::Result(const std::string& path, FileContents source,
                                              const driver::Options& options)>;

// Throws UsageError if the flags do not suit the language of the input.
void check_language(const Request& request, const Input& input);

// For commands that compile by DXC's flags, but deliver only the module. Throws UsageError.
void refuse_side_outputs(const Request& request);

// For a result that needs validation where no validator is at hand.
void warn_of_skipped_validation(driver::Result& result, const std::string& path,
                                const driver::Options& options, std::string_view reason);

// Reads and compiles one input. Throws UsageError.
driver::Result compile_input(const Request& request, const Input& input, const Compiler& compiler);

// Gives the exit code. Throws UsageError.
int run(const Request& request, const Compiler& compiler);

// The same for the stages of one pipeline. It writes all the outputs or none.
int run_linked(Request request, const Compiler& compiler);

// Gives each GLSL input what the stages before it declare, so that what has one name gets one
// place. Inputs of one stage follow each other likewise. Faults are left for their compiles to
// report.
void share_names(Request& request);

std::string_view help_text();
std::string version_text();

}  // namespace shale::cli
