#pragma once

#include "front/glsl/check/expr_builder.h"

// The vectors of any length of GL_EXT_long_vector and GL_NV_cooperative_vector.
namespace shale::glsl {

constexpr Availability kAnyLongVectors = with(EXT_long_vector, NV_cooperative_vector);

Expr* construct_long_vector(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc);
// A scalar, a short vector or a matrix, from arguments of which some are long vectors.
Expr* construct_from_long_vectors(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc);

// Whether it does more with a long vector than put one together or take one apart.
bool computes_on_long_vectors(const TypeTable& types, Expr& expr);
// The value of such an expression over constants; none if it does not work component by component.
ir::Value fold_by_component(ExprBuilder& builder, Expr& expr);

}  // namespace shale::glsl
