#pragma once

#include "compare/inputs.h"

namespace shale::compare {

// A job after one shader has run it.
struct Result {
  jobs::Job job;
  exec::Outcome outcome;
};

struct Mismatch {
  std::string what;
  std::optional<u32> resource;
};

// Which values are compared. An undefined one is taken as what the executor gave it.
enum class Compared : u8 { DefinedInFirst, UndefinedInBoth, All };

// The first place where `second` departs from `first`.
std::optional<Mismatch> find_mismatch(const Trial& trial, const Result& first, const Result& second,
                                      u64 ulps, Compared compared = Compared::DefinedInFirst);

}  // namespace shale::compare
