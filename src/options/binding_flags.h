#pragma once

#include "options/arguments.h"

namespace shale::cli {

// glslc's flags for bindings and locations. Tells whether it took the word.
bool parse_glslc_binding_flag(FlagReader& flags, Invocation& invocation);

// The same for glslang's.
bool parse_glslang_binding_flag(FlagReader& flags, Invocation& invocation);

}  // namespace shale::cli
