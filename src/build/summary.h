#pragma once

#include <span>

#include "build/builder.h"

namespace shale::build {

// Each message once, with the permutations that gave it.
std::string describe_complaints(const Plan& plan,
                                const std::map<std::string, Complaint>& complaints);

// `is_whole` if every permutation is in the table.
std::string summarize(const Plan& plan, std::span<const Built> table, bool is_whole,
                      double seconds);

}  // namespace shale::build
