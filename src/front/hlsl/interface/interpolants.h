// The intrinsics that read a pixel shader's input again, at another vertex or another position.
#pragma once

#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {

// Checks a call of GetAttributeAtVertex.
TypedExpr attribute_at_vertex(const Call& call);
// Checks a call of EvaluateAttributeCentroid, EvaluateAttributeAtSample or
// EvaluateAttributeSnapped.
TypedExpr evaluate_attribute(const Call& call);

// Records which input, if any, a call in `caller` passes to `parameter`. `caller` is null outside
// of a function.
void pass_input(ShaderInterface& interface, const Function* caller, const TypedExpr& argument,
                const Declared& parameter);

}  // namespace shale::hlsl
