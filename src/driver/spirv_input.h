#pragma once

#include "driver/compile.h"

namespace shale::driver {

// As `compile`, for any language. SPIR-V is validated before it is read.
Result compile_any(const std::string& path, FileContents source, const Request& options);

// What SPIRV-Tools has against a module that shale wrote; empty if nothing.
std::vector<Diagnostic> validate_output(const std::string& path, const Result& made,
                                        const Request& options);

}  // namespace shale::driver
