// What a program or library without SPIRV-Tools does with a module that holds inline SPIR-V.
#pragma once

#include <string>
#include <string_view>

#include "driver/compile.h"

namespace shale::driver {

// Adds a warning that the result was not validated, and why. If warnings are errors, the result
// fails.
void warn_of_skipped_validation(Result& result, const std::string& path, const Request& request,
                                std::string_view reason);

}  // namespace shale::driver
