// Reads the list of compiles that a benchmark measures.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "options/invocation.h"

namespace shale::bench {

// One line of a jobs.txt, without its flags for output and optimization.
struct Job {
  bool is_for_dxc() const { return std::ranges::count(arguments, "-spirv") != 0; }

  u32 line = 0;
  std::vector<std::string> arguments;
};

// Reads one job from each line. Words may be quoted, and a line that starts with `#` is skipped.
// Throws UsageError.
std::vector<Job> read_jobs(const std::string& path);

options::Invocation invocation_of(const Job& job);

}  // namespace shale::bench
