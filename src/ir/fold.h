#pragma once

#include "eval/evaluate.h"
#include "ir/module.h"

// Constant folding. The arithmetic itself is in `eval`.
namespace shale::ir {

enum class Folding : u8 {
  Exact,       // folds only what has the same result on every GPU
  Default,     // also folds undefined results, for a specialization constant's default
  Expression,  // like Default, but computes floats in doubles, as glslc does
};

// Gives the result of `op` if every operand is a constant or a literal, else none.
Value fold_constants(Module& module, Op op, TypeId type, Values operands,
                     Folding folding = Folding::Exact);

// Gives the result of `op` as a specialization constant, or none if OpSpecConstantOp cannot express
// it.
Value fold_specialized(Module& module, Op op, TypeId type, Values operands);

// Gives part `index` of a constant, an undefined value or a specialization constant composite.
// Gives none for any other value.
Value constant_part(Module& module, Value composite, u64 index);

}  // namespace shale::ir
