#pragma once

#include <string>
#include <vector>

namespace shale::bench {

struct Finished {
  int exit_code = -1;  // -1 if the program could not start, or a signal ended it
  std::string out;
  std::string error;
  double cpu_seconds = 0;
  double peak_kilobytes = 0;
};

// Runs a program with no shell and an empty standard input.
Finished run_process(const std::vector<std::string>& command, const std::string& folder = ".");

}  // namespace shale::bench
