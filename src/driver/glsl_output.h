#pragma once

#include "driver/compile.h"

namespace shale::driver {

// The GLSL for a result's words. It may replace the result with that of another compile of the same
// source. Throws cross::Refusal.
std::string write_checked_glsl(const std::string& path, const Request& options, Result& result);

// Throws cross::Refusal with the first error in text that was written, if there is one.
void refuse_on_error(const Result& read_back);

}  // namespace shale::driver
