#pragma once

#include <span>

#include "front/common/pp/preprocess.h"

namespace shale::pp {

// The value of the integer expression at the start of `tokens`, whose macros have been expanded.
// Leaves the rest in `tokens`. After an error it gives 0 and leaves nothing.
i64 evaluate_expression(const Environment& environment, std::span<const Token>& tokens,
                        Loc directive);

}  // namespace shale::pp
