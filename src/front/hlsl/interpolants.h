#pragma once

#include "front/hlsl/intrinsics.h"

// GetAttributeAtVertex and the EvaluateAttribute family read the variable behind an input again.
namespace shale::hlsl {

Term attribute_at_vertex(const Call& call);
Term evaluate_attribute(const Call& call);

Context::Interpolant& interpolant_of(Context& context, const Declared& input);
// Notes which input, if any, a call gives to a parameter.
void pass_input(Context& context, const Term& argument, const Declared& parameter);
// Once all bodies are checked.
void settle_interpolants(Context& context);

}  // namespace shale::hlsl
