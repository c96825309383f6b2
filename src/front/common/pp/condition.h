// Evaluates the expressions of #if, #elif and #line.
#pragma once

#include <span>

#include "front/common/pp/preprocess.h"

namespace shale::pp {

// Evaluates the integer expression at the start of `tokens`, whose macros have been expanded, and
// removes it from `tokens`. After an error it gives 0 and empties `tokens`.
i64 evaluate_expression(const Environment& environment, std::span<const Token>& tokens,
                        Loc directive);

}  // namespace shale::pp
