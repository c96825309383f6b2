// One run of `shale build`: reads the plan, compiles it on all threads, and writes the results.
#pragma once

#include "build/cache.h"
#include "options/command_flags.h"

namespace shale::build {

// Prints the messages and the summary, and gives the exit code. `files` receives every file that
// the build tried to read, even if it throws a UsageError.
int run_session(const options::BuildFlags& flags, Files& files);

}  // namespace shale::build
