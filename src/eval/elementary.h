#pragma once

#include "eval/scalar.h"
#include "ops/ops.h"

// Trigonometric, hyperbolic, exponential and logarithmic functions that give the same bits on every
// platform. The C library's do not: no standard says how they round.
namespace shale::eval {

// Computes `op`, which is one of the operations from GlslSin to GlslLog2. `y` is the second operand
// of GlslPow and GlslAtan2. Special cases are as in C, and any NaN may stand for "no result".
//
// Rounding the returned value to `format` gives the correctly rounded result, unless the true value
// is extremely close to a tie. A result that the format can hold, as in pow(10, 2), is exact.
double elementary_function(Op op, double x, double y, Scalar format);

// `elementary_function` for 32-bit floats, specialized for `op` at compile time. It is instantiated
// for the operations that have kernels: GlslSin, GlslCos, GlslExp, GlslExp2, GlslLog, GlslLog2 and
// GlslPow.
template <Op op>
float elementary_float(float x, float y = 0);

// A faster log2, which may be wrong in its last few bits. It also gives the same bits on every
// platform.
double approximate_log2(double x);

}  // namespace shale::eval
