#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "options/arguments.h"

namespace shale::bench {

// One line of a jobs.txt, less any flags for output and optimization.
struct Job {
  bool is_for_dxc() const { return std::ranges::count(arguments, "-spirv") != 0; }

  u32 line = 0;
  std::vector<std::string> arguments;
};

// Words are parted by spaces, and may be quoted. A line that starts with `#` is skipped.
// Throws cli::UsageError.
std::vector<Job> read_jobs(const std::string& path);

cli::Invocation request_of(const Job& job);

}  // namespace shale::bench
