#pragma once

#include <span>

#include "front/common/pp/token.h"
#include "source/diagnostics.h"

namespace shale::hlsl {

// Acts on `#pragma dxc diagnostic`, `#pragma clang diagnostic` and FXC's `#pragma warning`, and
// ignores any other pragma. `line` starts at the word `pragma`.
void read_diagnostic_pragma(std::span<const pp::Token> line, const Interner& names,
                            Diagnostics& diagnostics);

}  // namespace shale::hlsl
