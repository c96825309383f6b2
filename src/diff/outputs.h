#pragma once

#include "diff/inputs.h"

namespace shale::diff {

// A job after one shader has run it.
struct Result {
  exec::Job job;
  exec::Outcome outcome;
};

struct Mismatch {
  std::string what;
  std::optional<u32> resource;
};

// The first place where `second` departs from what `first` defines.
std::optional<Mismatch> find_mismatch(const Trial& trial, const Result& first, const Result& second,
                                      u64 ulps);

}  // namespace shale::diff
