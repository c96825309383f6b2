#pragma once

#include <functional>

#include "exec/executor.h"

// Whether two shaders compute the same, as far as running them can tell.
namespace shale::compare {

// How closely the code of the two shaders can be expected to match where they mean the same.
enum class Relation : u8 {
  Unknown,       // they may come from different compilers
  SameLanguage,  // two sources, which one front end has read
  Compiled,      // the second was made of the first, and may be more precise or more defined
};

struct Options {
  u64 seed = 0;
  std::optional<u32> runs;  // with none, as many as a fixed amount of work allows
  u64 ulps = 0;
  std::optional<u32> wave_size;
  std::optional<u64> step_limit;
  bool allows_undefined_math = false;
  Relation relation = Relation::Unknown;
  // The side that is HLSL source, where the other is a module: DXC drops casts to min16 types.
  std::optional<u32> hlsl_source;
  std::optional<jobs::Triple> picture_size;
  jobs::Specializations fixed;             // the other specialization constants are varied
  std::function<void(jobs::Job&)> adjust;  // has the last word on each generated job
  std::vector<double> pinned_numbers;      // that `adjust` gives; coordinates are tried near them
  SettingSpeller flag_for = unnamed_setting;
};

struct Difference {
  std::string what;
  jobs::Job job;                      // as it was before the run
  std::optional<exec::Report> fault;  // of the second shader
  std::optional<u32> resource;        // that differs
  jobs::Job after_first;
};

// A way in which the shaders may differ, and which no run that counted could show.
struct Doubt {
  std::string what;
  std::string advice = {};
  u32 side = 0;  // whose location that is
  Loc loc = Loc::None;
  std::optional<exec::Report> cause = {};  // of the first shader: why the runs did not count
};

struct Verdict {
  std::optional<Difference> difference;
  std::vector<Doubt> doubts;       // none with a difference, or when no run counted
  std::optional<Doubt> left_out;   // code that differs, and that the pinned inputs exclude
  std::optional<Doubt> unreached;  // code that only running could compare, and that did not run
  u32 runs = 0;
  u32 counted = 0;
  double reached[2] = {};  // the share of each shader's instructions, in the runs that counted
  std::optional<exec::Report> obstacle;  // what most often kept a run from counting
};

// Throws jobs::Refusal, whose stage is 0 or 1, if they cannot be compared at all.
Verdict compare(exec::Stage first, exec::Stage second, const Options& options);

// Whether they differ on this one job.
bool differ_on(exec::Stage first, exec::Stage second, const jobs::Job& job, const Options& options);

}  // namespace shale::compare
