#include "process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher.h"
#include "source/files.h"

namespace shale::bench {
namespace {

double seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

std::string take_contents(int descriptor) {
  std::string bytes = read_file("/proc/self/fd/" + std::to_string(descriptor)).bytes;
  close(descriptor);
  return bytes;
}

}  // namespace

Finished run_process(const std::vector<std::string>& command, const std::string& folder) {
  std::vector<char*> argv{const_cast<char*>(LAUNCHER_PATH)};
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  const int out = memfd_create("out", MFD_CLOEXEC), error = memfd_create("error", MFD_CLOEXEC);
  const int report = memfd_create("report", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, error, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, report, kLaunchReportDescriptor);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  pid_t child = 0;
  if (posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0)
    waitpid(child, nullptr, 0);
  posix_spawn_file_actions_destroy(&actions);

  Finished finished;
  LaunchReport launch{};
  if (pread(report, &launch, sizeof launch, 0) == sizeof launch && WIFEXITED(launch.status))
    finished.exit_code = WEXITSTATUS(launch.status);
  close(report);
  finished.out = take_contents(out);
  finished.error = take_contents(error);
  finished.cpu_seconds = seconds(launch.usage.ru_utime) + seconds(launch.usage.ru_stime);
  finished.peak_kilobytes = static_cast<double>(launch.usage.ru_maxrss);
  return finished;
}

}  // namespace shale::bench
