#pragma once

#include "front/hlsl/check/context.h"

// As in Direct3D, a RayQuery value is a handle, so a copy refers to the same query. SPIR-V cannot
// copy a query, so handles.cpp follows each use back to the variable that a declaration made.
namespace shale::hlsl {

bool holds_ray_query(const Type* type);
// What a variable starts as: `initial` if it has a node, or else new queries if it holds any.
TypedExpr with_new_ray_queries(Context& context, const Declared& declared,
                               const TypedExpr& initial);
TypedExpr pointer_to_ray_query(Context& context, const TypedExpr& query);

}  // namespace shale::hlsl
