#pragma once

#include "front/hlsl/check/expr_factory.h"

// As in Direct3D, a RayQuery value is a handle, so a copy refers to the same query. SPIR-V cannot
// copy a query, so legalization follows each use back to the variable that a declaration made.
namespace shale::hlsl {

// Whether `type` is a RayQuery, or an array or a struct with one in it.
bool holds_ray_query(const Type* type);
// The initial value of a variable. That is `initial` if it has a node. Otherwise, a variable that
// holds ray queries starts with the handles of new ones.
TypedExpr with_new_ray_queries(ExprFactory& exprs, const Declared& declared,
                               const TypedExpr& initial);

}  // namespace shale::hlsl
