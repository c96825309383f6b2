#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/integers.h"
#include "options/usage_error.h"

// What is to be built. A permutation is only a number until it is asked for.
namespace shale::build {

using options::UsageError;

struct Axis {
  std::string macro;
  std::vector<std::optional<std::string>> values;  // none leaves it undefined
  u64 stride = 1;
};

struct Shader {
  // By axis, the index of a value.
  u32 choice(u64 own, const Axis& axis) const {
    return static_cast<u32>(own / axis.stride % axis.values.size());
  }
  bool excludes(u64 own) const;
  // As NAME=VALUE.
  std::vector<std::string> defines(u64 own) const;

  std::string name;
  std::vector<std::string> arguments;
  std::vector<Axis> axes = {};
  std::vector<std::vector<std::pair<size_t, u32>>> exclusions = {};  // axes and their choices
  u64 first = 0, count = 1;
};

struct Plan {
  const Shader& shader_of(u64 number) const;
  u64 count() const { return shaders.empty() ? 0 : shaders.back().first + shaders.back().count; }
  std::string index_path() const { return output + "/index.json"; }

  std::vector<Shader> shaders;
  std::string output, header;
  bool reflects = false;
};

// Each throws UsageError.
Plan read_manifest(const std::string& path, const std::string& text);
Plan read_job_list(const std::string& path, const std::string& text);

}  // namespace shale::build
