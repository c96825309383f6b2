#pragma once

#include <shaderc/shaderc.hpp>
#include <unordered_map>

#include "options/arguments.h"

namespace shale::bench {

// Both compilers as libraries in this process, reading the same files from memory.
// Each method gives the least CPU time of a few compiles, in seconds, or none if it fails.
class WarmCompilers {
 public:
  explicit WarmCompilers(u32 repeats) : repeats_(repeats) {}

  std::optional<double> time_shale(const cli::Invocation& invocation);
  std::optional<double> time_shaderc(const cli::Invocation& invocation, bool optimize);

  const FileContents& cached(const std::string& path);

 private:
  u32 repeats_;
  shaderc::Compiler shaderc_;
  std::unordered_map<std::string, FileContents> files_;
};

}  // namespace shale::bench
