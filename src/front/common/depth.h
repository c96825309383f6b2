#pragma once

#include "base/attributes.h"
#include "base/limits.h"
#include "os/deep_stack.h"
#include "source/diagnostics.h"

// The limit on how deeply expressions nest, which keeps recursion over the tree within the stack.
namespace shale::tree {

// Call this for an expression that is deeper than kShallowDepth. Over the limit, it stops the
// compile with an error. Otherwise it makes sure that the compile runs on a large stack.
SHALE_COLD SHALE_NOINLINE inline void check_depth(u32 depth, Loc loc, Diagnostics& diagnostics) {
  if (depth > limits::kSyntaxDepth)
    diagnostics.fatal({loc, DiagnosticId::Limit}, "this expression is nested more than {} deep",
                      limits::kSyntaxDepth);
  require_deep_stack();
}

}  // namespace shale::tree
