// The values of the flags that belong to `run`, `diff`, `analyze` and `build`. Each value has been
// checked on its own. Where a value is not set, the command uses its default.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "options/values.h"

namespace shale::options {

// The inputs of a shader that is executed, which `run` and `diff` both take.
struct JobFlags {
  std::vector<Assignment> buffers, textures, samplers, sets;
  std::vector<std::string> entries;
  std::optional<Triple> groups, size;
  std::optional<u32> wave_size;
  std::optional<u64> step_limit;
  bool allows_undefined_math = false;
};

struct RunFlags {
  std::string job_path;
  std::optional<u32> vertices, threads;
  std::optional<Triple> traced;
  bool traces_by_number = false;      // `traced` is one index that counts row by row, not X,Y,Z
  std::optional<std::string> device;  // an empty name stands for any device
};

struct DiffFlags {
  std::optional<u32> ulps, runs;
  std::optional<u64> seed;
};

struct AnalyzeFlags {
  std::vector<std::string> cores;
  std::string entry, against, baseline, html;
  std::optional<std::string> device;  // an empty name stands for any device
  std::optional<double> margin;       // in percent
  std::optional<bool> advises;
  bool keeps_source_order = false;
  bool lists_cores = false;
  bool updates_baseline = false;
};

// The part of a build that takes every `count`th permutation, starting at `index`.
struct Shard {
  u32 index = 0, count = 1;
};

struct BuildFlags {
  std::string path;  // of the manifest or the job list
  bool is_job_list = false;
  std::string output, header, cache;  // absolute paths
  std::optional<u32> threads;
  u32 cache_megabytes = 1024;
  std::optional<Shard> shard;
  u32 shards_to_merge = 0;
  bool keeps_going = false;
  bool watches = false;
  bool reflects = false;
};

}  // namespace shale::options
