#pragma once

#include "front/hlsl/check/expr_factory.h"

// As in Direct3D, a RayQuery value is a handle, so a copy refers to the same query. SPIR-V cannot
// copy a query, so legalization traces each use back to the variable that declared the query.
namespace shale::hlsl {

// Whether `type` is a RayQuery, or an array or a struct with one in it.
bool holds_ray_query(const Type* type);
// Gives the initial value of a variable: `initial` if that has a node. Otherwise, a variable that
// holds ray queries starts with the handles of new queries.
TypedExpr with_new_ray_queries(ExprFactory& exprs, const Declared& declared,
                               const TypedExpr& initial);

}  // namespace shale::hlsl
