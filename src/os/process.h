#pragma once

#include <functional>
#include <string>

#include "base/integers.h"

// The running program: its threads, its environment and the processes that it starts.
namespace shale::os {

// A name that no other running thread on this machine has, for the names of temporary files.
std::string unique_thread_name();
// The number of cores that this process is allowed to run on.
u32 usable_cores();

// Empty if the variable is not set.
std::string environment_variable(const char* name);
// Not thread-safe: call it only while the process has one thread.
void set_environment_variable(const char* name, const std::string& value);

// The path of the running executable; empty if the system does not tell.
std::string executable_path();
// Replaces this process by another program. It returns only if that fails, with an errno value.
int replace_process(const std::string& path, char** argv);

struct ChildReply {
  int error = 0;      // an errno value, if no process could be started
  std::string bytes;  // empty or cut short if the child crashed
};
// Runs `work` in a forked child and returns its result. The child's standard error is discarded,
// and a crash does not affect this process.
ChildReply run_in_child_process(const std::function<std::string()>& work);

}  // namespace shale::os
