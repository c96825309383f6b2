// The compiles that need SPIRV-Tools or SPIRV-Cross: SPIR-V as input, source as output, and
// validation.
#pragma once

#include <string>
#include <vector>

#include "driver/compile.h"

namespace shale::driver {

// Like `compile`, but for every input language and every product. SPIR-V input is validated before
// it is read.
Result compile_any(const std::string& path, FileContents source, const Request& request);

// Runs SPIRV-Tools' validator on a module that shale wrote. Returns no diagnostics if it is valid.
std::vector<Diagnostic> validate_output(const std::string& path, const Result& made,
                                        const Request& request);

}  // namespace shale::driver
