#pragma once

#include "ir/types.h"

namespace shale::ir {

class Builder;

// A simpler value that is exactly what the pure instruction would give, or none. Only under
// Module::fast_math may floats differ.
Value simplify(Builder& builder, Op op, TypeId type, Values operands, u16 flags);

// The same for the parts of it that simplify_composites.cpp and simplify_vectors.cpp hold.
Value simplify_composite(Builder& builder, Op op, TypeId type, Values operands, u16 flags);
Value simplify_vector(Builder& builder, Op op, TypeId type, Values operands, u16 flags);

}  // namespace shale::ir
