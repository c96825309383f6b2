// Writes to standard output and standard error.
#pragma once

#include <string_view>

namespace shale::output {

// Writes to standard output. Throws UsageError, so that a full disk does not pass for a success.
void print(std::string_view text);

void write_error_stream(std::string_view text);

}  // namespace shale::output
