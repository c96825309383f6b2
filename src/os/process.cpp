#include "os/process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <thread>

#include "os/files.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace shale::os {
namespace {

constexpr u32 kLongestPath = 4096;

}  // namespace

u32 usable_cores() {
#ifdef __linux__
  cpu_set_t cores{};
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<u32>(CPU_COUNT(&cores));
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no thread sets any
  return value != nullptr ? value : "";
}

#ifdef _WIN32

std::string unique_thread_name() { return std::to_string(GetCurrentThreadId()); }

void set_environment_variable(const char* name, const std::string& value) {
  _putenv_s(name, value.c_str());
}

std::string executable_path() {
  std::string path(kLongestPath, '\0');
  path.resize(GetModuleFileNameA(nullptr, path.data(), kLongestPath));
  return path;
}

int replace_process(const std::string& /*path*/, char** /*argv*/) { return ENOSYS; }

ChildReply run_in_child_process(const std::function<std::string()>& /*work*/) {
  return {ENOSYS, {}};
}

#else

std::string unique_thread_name() {
  static std::atomic<u32> threads_named = 0;
  thread_local const u32 number = threads_named++;
  return std::to_string(getpid()) + '-' + std::to_string(number);
}

void set_environment_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): the caller has one thread
}

std::string executable_path() {
  std::array<char, kLongestPath> path{};
#ifdef __APPLE__
  u32 size = kLongestPath;
  return _NSGetExecutablePath(path.data(), &size) == 0 ? path.data() : "";
#else
  return readlink("/proc/self/exe", path.data(), path.size() - 1) > 0 ? path.data() : "";
#endif
}

int replace_process(const std::string& path, char** argv) {
  execv(path.c_str(), argv);
  return errno;
}

ChildReply run_in_child_process(const std::function<std::string()>& work) {
  int ends[2];
  if (pipe(ends) != 0) return {errno, {}};
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    // `noexcept` keeps an exception in the child from unwinding into the caller's code.
    _exit([&]() noexcept { return write_whole_file("-", work()); }());
  }
  ChildReply reply{child < 0 ? errno : 0, {}};
  close(ends[1]);
  if (child > 0) {
    reply.bytes = read_whole_file("/dev/fd/" + std::to_string(ends[0]), INT32_MAX, 0).bytes;
    waitpid(child, nullptr, 0);
  }
  close(ends[0]);
  return reply;
}

#endif

}  // namespace shale::os
