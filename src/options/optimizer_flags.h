#pragma once

#include "options/arguments.h"

namespace shale::cli {

// shale's own flags for the optimizer, which every front takes. Tells whether it took the word.
bool parse_optimizer_flag(FlagReader& reader, Invocation& invocation);

}  // namespace shale::cli
