#pragma once

#include "base/limits.h"
#include "os/deep_stack.h"
#include "source/diagnostics.h"

namespace shale::tree {

// For an expression that is deeper than kShallowDepth.
[[gnu::cold, gnu::noinline]] inline void check_depth(u32 depth, Loc loc, Diagnostics& diagnostics) {
  if (depth > limits::kSyntaxDepth)
    diagnostics.fatal(loc, "this expression is nested more than {} deep", limits::kSyntaxDepth);
  require_deep_stack();
}

}  // namespace shale::tree
