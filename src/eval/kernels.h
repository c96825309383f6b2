#pragma once

#include "eval/evaluate.h"

// Vectorizable versions of the most common operations, for the executor.
namespace shale::eval {

// Computes one operation for many lanes of 32 bits. It returns false if some lane was not an
// ordinary case, such as a division by zero; the caller must then use `evaluate_lane`. All three
// operands must be readable, even if the operation has fewer, and none may overlap the result.
using Kernel = bool (*)(u32* result, const u32* a, const u32* b, const u32* c, u32 lanes);

// Returns the kernel for `op`, or nullptr if there is none. `operand` is the type of the first
// operand, and the others must be as wide.
Kernel find_kernel(Op op, Scalar operand, Scalar result);

}  // namespace shale::eval
