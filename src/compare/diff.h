#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "exec/executor.h"

// Finds out whether two shaders compute the same, by running both on generated inputs.
//
// A run "counts" as evidence only if the first shader has no undefined behaviour in it. The second
// shader may do anything where the first is undefined.
namespace shale::compare {

// How the two shaders are related, which says how similar their IR should be if they are
// equivalent.
enum class Relation : u8 {
  Unknown,       // they may come from different compilers
  SameLanguage,  // two source files, compiled by the same front end
  Compiled,      // the second was compiled from the first, and may be more precise
};

struct Options {
  u64 seed = 0;
  std::optional<u32> runs;  // by default, as many as a fixed amount of work allows
  u64 ulps = 0;
  std::optional<u32> wave_size;
  std::optional<u64> step_limit;
  bool allows_undefined_math = false;
  Relation relation = Relation::Unknown;
  // If HLSL source is compared with a module, this says which shader is the source: 0 or 1. DXC
  // drops casts to min16 types, so the module may be more precise.
  std::optional<u32> hlsl_source;
  std::optional<jobs::Triple> picture_size;
  jobs::Specializations fixed;             // pinned constants; the others are varied
  std::function<void(jobs::Job&)> adjust;  // applies the user's pinned inputs to each job
  // The numbers that `adjust` pins; coordinates are tried near them.
  std::vector<double> pinned_numbers;
  SettingSpeller flag_for = unnamed_setting;
};

// A job on which the shaders give different results.
struct Difference {
  std::string what;
  jobs::Job job;                      // as it was before the run
  std::optional<exec::Report> fault;  // set if the difference is a fault of the second shader
  std::optional<u32> resource;        // the resource that differs
  jobs::Job after_first;
};

// A possible difference between the shaders that the counted runs could not confirm or rule out.
struct Doubt {
  std::string what;
  std::string advice = {};
  u32 side = 0;  // the shader that `loc` is in
  Loc loc = Loc::None;
  // The first shader's fault that kept the runs from counting.
  std::optional<exec::Report> cause = {};
};

struct Verdict {
  std::optional<Difference> difference;
  std::vector<Doubt> doubts;       // empty if there is a difference, or if no run counted
  std::optional<Doubt> left_out;   // code that differs, and that the pinned inputs exclude
  std::optional<Doubt> unreached;  // code that was never reached, and may differ
  u32 runs = 0;
  u32 counted = 0;
  double reached[2] = {};  // each shader's instruction coverage, over the runs that counted
  std::optional<exec::Report> obstacle;  // the fault that most often kept a run from counting
};

// Searches for a difference. Throws jobs::Refusal if the shaders cannot be compared at all; its
// `stage` is 0 for the first shader and 1 for the second.
Verdict compare(exec::Stage first, exec::Stage second, const Options& options);

// Whether the shaders differ on this one job.
bool differ_on(exec::Stage first, exec::Stage second, const jobs::Job& job, const Options& options);

}  // namespace shale::compare
