// The `main` of every benchmark that reads a jobs.txt.
#pragma once

#include <functional>

#include "jobs.h"

namespace shale::bench {

// Reads `FOLDER [--every N] [--repeats N]`, goes to the folder and measures its jobs. Gives the
// exit code.
int run_benchmark(
    int argc, char** argv, const char* about,
    const std::function<int(const std::vector<Job>& jobs, u32 repeats)>& measure) noexcept;

}  // namespace shale::bench
