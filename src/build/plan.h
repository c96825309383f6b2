// What a manifest or a job list asks to be built.
//
// There may be millions of permutations, so none is stored. They are numbered consecutively across
// all shaders. Within a shader, a permutation's index is a mixed-radix number with one digit for
// each axis. With the axes A: [0, 1] and B: [x, y, z], index 4 is A=1, B=y.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "options/usage_error.h"

namespace shale::build {

using options::UsageError;

// A macro, and the values that it takes.
struct Axis {
  std::string macro;
  std::vector<std::optional<std::string>> values;  // nullopt leaves the macro undefined
  u64 stride = 1;  // the place value of this axis's digit in a permutation's index
};

// One entry of a manifest, or one line of a job list. `index` counts its own permutations from 0.
struct Shader {
  // The position in `axis.values` of the value that a permutation takes.
  u32 choice(u64 index, const Axis& axis) const {
    return static_cast<u32>(index / axis.stride % axis.values.size());
  }
  bool excludes(u64 index) const;
  // The permutation's macros, each as NAME=VALUE.
  std::vector<std::string> defines(u64 index) const;

  std::string name;
  std::vector<std::string> arguments;
  std::vector<Axis> axes = {};
  // Each exclusion is a list of (axis, choice) pairs, and excludes the permutations that match
  // every pair.
  std::vector<std::vector<std::pair<size_t, u32>>> exclusions = {};
  u64 first = 0, count = 1;  // the range of its permutations' numbers
};

struct Plan {
  const Shader& shader_of(u64 number) const;
  u64 count() const { return shaders.empty() ? 0 : shaders.back().first + shaders.back().count; }
  std::string index_path() const { return output + "/index.json"; }

  std::vector<Shader> shaders;
  std::string output, header;
  bool reflects = false;
};

// Each parses `text`, and throws a UsageError that names `path` and the line.
Plan read_manifest(const std::string& path, const std::string& text);
Plan read_job_list(const std::string& path, const std::string& text);

}  // namespace shale::build
