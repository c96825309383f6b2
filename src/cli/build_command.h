// `shale build`, which runs the engine in build/ once, or with --watch after every change.
#pragma once

#include "options/command_flags.h"

namespace shale::cli {

// Gives the exit code. Throws UsageError.
int build_command(options::BuildFlags flags);

}  // namespace shale::cli
