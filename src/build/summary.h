// The text that a build prints at its end.
#pragma once

#include <map>
#include <span>
#include <string>

#include "build/builder.h"

namespace shale::build {

// Shows each distinct message once, and says which permutations gave it.
std::string describe_messages(const Plan& plan,
                              const std::map<std::string, MessageGroup>& message_groups);

// Counts the outcomes, and names the slowest shaders. If `is_whole` says that every permutation was
// built, it also names the axes that never changed an output.
std::string summarize(const Plan& plan, std::span<const Built> table, bool is_whole,
                      double seconds);

}  // namespace shale::build
