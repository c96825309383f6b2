// launcher PROGRAM ARGUMENT...: runs a program and reports its CPU time and peak memory. Linux
// counts a parent's size in its child's peak memory, so a benchmark starts programs through this
// tiny one.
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
