#pragma once

#include "front/hlsl/builtins/emitter.h"

// The IR for the intrinsics of math_intrinsics.cpp. Each function is named after its intrinsic.
namespace shale::hlsl::emit {

// Computes a scalar, a vector, or one row of a matrix. `type` is the type of that result.
using RowFormula = Value(Emitter& e, ir::TypeId type, Values in);

// Makes a lowering function from a formula.
template <RowFormula kFormula>
Value by_rows(Emitter& e, Values in) {
  return e.by_rows(e.type(), in,
                   [&](ir::TypeId row, Values rows) { return kFormula(e, row, rows); });
}

// Applies the instruction that is the node's data, an Op.
RowFormula instruction;
RowFormula clamp, saturate, smoothstep, mad, pow, rcp, log10, ldexp, sign;
RowFormula is_nan, is_infinite, is_finite, is_normal;
// The node's data for these three is the ir::TypeId of the pair that the instruction returns.
RowFormula modf_fraction, frexp_mantissa, frexp_exponent;
RowFormula dot, dot2add, dst, lit;

Value all_or_any(Emitter& e, Values in);
// For matrices of integers or bools, which SPIR-V has no instruction for.
Value transpose(Emitter& e, Values in);
// `mul` of a matrix with a vector or a matrix. The inner sizes are already equal.
Value matrix_product(Emitter& e, Values in);

}  // namespace shale::hlsl::emit
