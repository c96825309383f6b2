#pragma once

#include <optional>
#include <string>

#include "compare/inputs.h"

// Compares the results of the two shaders, and describes where they differ.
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

// Selects the values to compare. An undefined value is compared by the bits that the executor gave
// it.
enum class Compared : u8 { DefinedInFirst, UndefinedInBoth, All };

// Returns the first place where `second` differs from `first`.
std::optional<Mismatch> find_mismatch(const Trial& trial, const Result& first, const Result& second,
                                      u64 ulps, Compared compared = Compared::DefinedInFirst);

}  // namespace shale::compare
