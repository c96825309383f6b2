// The texts that describe shale, which are all made from the tables of commands and flags.
#pragma once

#include <string>

#include "options/invocation.h"

namespace shale::options {

// Gives the text that the invocation's query asks for. Throws UsageError.
std::string answer_query(const Invocation& invocation);

// Finds the command of this name, or throws a UsageError with a suggestion.
Command find_command(std::string_view name);

}  // namespace shale::options
