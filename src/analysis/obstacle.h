#pragma once

#include "ir/value.h"

namespace shale::analysis {

// An instruction that a target cannot express as it stands, but that optimizing may make legal.
// Legalization finds these, and an unoptimized compile optimizes just enough to remove them.
struct Obstacle {
  u32 function, inst;
  // The value whose origin must become visible: an offset that must be a constant, a handle, or a
  // Variable. None if the instruction itself must turn out to be dead code.
  ir::Value value = {};
  // The instruction is legal, but needs a device feature, which dead code should not demand.
  bool is_optional = false;
};

}  // namespace shale::analysis
