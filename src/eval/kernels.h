#pragma once

#include "eval/evaluate.h"

namespace shale::eval {

// One operation on many lanes of 32 bits, for the executor. It tells whether every lane was an
// ordinary case; if not, evaluate_lane must be asked. Operands that the operation lacks must still
// be readable, and none may overlap the result.
using Kernel = bool (*)(u32* result, const u32* a, const u32* b, const u32* c, u32 lanes);

// For operands of one width, of which the first is an `operand`. nullptr if there is no kernel.
Kernel find_kernel(Op op, Scalar operand, Scalar result);

}  // namespace shale::eval
