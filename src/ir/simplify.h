#pragma once

#include "ir/builder.h"

namespace shale::ir {

// A simpler value that is exactly what the pure instruction would give, or none.
// No rule here touches floating-point arithmetic.
Value simplify(Builder& builder, Op op, TypeId type, Values operands, u16 flags);

// The initializer of the never-written variable that `pointer` leads into, or none.
Value constant_table(const Module& module, const Function& function, Value pointer);

}  // namespace shale::ir
