// How a command fails for a reason that is not in a shader, and the exit codes of all commands.
#pragma once

#include <string>

namespace shale::options {

constexpr int kSuccess = 0, kShaderFault = 1, kUsageOrIoFault = 2;

// Thrown for wrong flags, and for a file that cannot be read or written.
struct UsageError {
  std::string message;
};

}  // namespace shale::options
