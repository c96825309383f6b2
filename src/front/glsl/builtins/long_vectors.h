// Constructors and constant folding for long vectors, which may have any length. They come from
// GL_EXT_long_vector and GL_NV_cooperative_vector.
#pragma once

#include "front/glsl/check/expr_builder.h"

namespace shale::glsl {

constexpr Availability kAnyLongVectors = with(EXT_long_vector, NV_cooperative_vector);

Expr* construct_long_vector(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc);
// Constructs a scalar, an ordinary vector or a matrix from arguments that include a long vector.
Expr* construct_from_long_vectors(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc);

// Whether the node does arithmetic or a conversion on a long vector, which the evaluator cannot
// fold.
bool computes_on_long_vectors(const TypeTable& types, Expr& expr);
// Folds such a node one component at a time. Gives no value if the operation mixes components.
ir::Value fold_by_component(ExprBuilder& builder, Expr& expr);

}  // namespace shale::glsl
