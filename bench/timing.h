#pragma once

#include <algorithm>
#include <ctime>
#include <optional>

#include "base/integers.h"

namespace shale::bench {

inline double cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

// Gives the least CPU time of `repeats` runs, or nothing if the work fails. A warm-up run comes
// first, so that reading files and building tables are not counted.
template <class Work>
std::optional<double> least_time(u32 repeats, Work work) {
  if (!work()) return std::nullopt;
  double least = 1e9;
  for (u32 i = 0; i < repeats; ++i) {
    const double start = cpu_seconds();
    work();
    least = std::min(least, cpu_seconds() - start);
  }
  return least;
}

}  // namespace shale::bench
