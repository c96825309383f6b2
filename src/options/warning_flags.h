#pragma once

#include "options/arguments.h"

namespace shale::cli {

// Makes warnings errors, unless they are hidden.
void make_warnings_errors(driver::Request& options);

// -Werror, -Wno-error, -Werror=NAME, -Wno-error=NAME, -Wno-NAME, and -WNAME for a warning that
// shale has. Tells whether it took the word.
bool parse_warning_flag(std::string_view word, driver::Request& options);

}  // namespace shale::cli
