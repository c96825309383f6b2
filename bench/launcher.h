#pragma once

#include <sys/resource.h>

namespace shale::bench {

// The launcher writes a LaunchReport to this descriptor once its program has ended.
constexpr int kLaunchReportDescriptor = 3;

struct LaunchReport {
  int status;
  rusage usage;
};

}  // namespace shale::bench
