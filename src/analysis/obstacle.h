#pragma once

#include "ir/value.h"

namespace shale::analysis {

// An instruction that a target cannot express as it stands, but that optimizing may make legal.
// Legalization finds these, and an unoptimized compile optimizes just enough to remove them.
struct Obstacle {
  u32 function, inst;
  // The value that must be traced to its origin: an offset that must be a constant, a handle, a
  // pointer, or a Variable that must be promoted. None if the instruction itself must turn out
  // dead.
  ir::Value value;
};

}  // namespace shale::analysis
