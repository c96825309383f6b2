// Linux counts the size of a process's parent in its peak memory, so the parent must be tiny.
#include "launcher.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  pid_t child = 0;
  shale::bench::LaunchReport report{};
  if (argc < 2 || posix_spawnp(&child, argv[1], nullptr, nullptr, argv + 1, environ) != 0 ||
      wait4(child, &report.status, 0, &report.usage) != child)
    return 1;
  return write(shale::bench::kLaunchReportDescriptor, &report, sizeof report) == sizeof report ? 0
                                                                                               : 1;
}
