#pragma once

#include "eval/evaluate.h"
#include "ir/module.h"

namespace shale::ir {

enum class Folding : u8 {
  Exact,       // only what every GPU would give
  Default,     // also what is undefined, for a specialization constant's default
  Expression,  // likewise, and floats are worked out in doubles, as glslc does
};

// The constant that `op` gives when every operand is a constant or a literal; otherwise none.
Value fold_constants(Module& module, Op op, TypeId type, Values operands,
                     Folding folding = Folding::Exact);

// The specialization constant that `op` gives, or none when SPIR-V has no way to say it.
Value fold_specialized(Module& module, Op op, TypeId type, Values operands);

// Part `index` of a constant, an undefined value or a specialized composite; otherwise none.
Value constant_part(Module& module, Value composite, u64 index);

}  // namespace shale::ir
