#pragma once

#include <shaderc/shaderc.hpp>
#include <unordered_map>

#include "options/invocation.h"

namespace shale::bench {

// Times shale and libshaderc as libraries in this process, where both read the same files from
// memory. Each method gives the least CPU time of a few compiles in seconds, or nothing if the
// compile fails.
class WarmCompilers {
 public:
  explicit WarmCompilers(u32 repeats) : repeats_(repeats) {}

  std::optional<double> time_shale(const options::Invocation& invocation);
  std::optional<double> time_shaderc(const options::Invocation& invocation, bool optimize);

  const FileContents& cached(const std::string& path);

 private:
  u32 repeats_;
  shaderc::Compiler shaderc_;
  std::unordered_map<std::string, FileContents> files_;
};

}  // namespace shale::bench
