#pragma once

#include "front/hlsl/builtins/intrinsics.h"

// GetAttributeAtVertex and the EvaluateAttribute family read the variable behind an input again.
namespace shale::hlsl {

TypedExpr attribute_at_vertex(const Call& call);
TypedExpr evaluate_attribute(const Call& call);

Context::Interpolant& interpolant_of(Context& context, const Declared& input);
// Notes which input, if any, a call gives to a parameter.
void pass_input(Context& context, const TypedExpr& argument, const Declared& parameter);
// Once all bodies are checked.
void settle_interpolants(Context& context);

}  // namespace shale::hlsl
