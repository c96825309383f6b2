#pragma once

#include "eval/evaluate.h"
#include "ir/module.h"

namespace shale::ir {

// The constant that `op` gives when every operand is a constant or a literal. None when it is not,
// or when the evaluation is worse than `tolerated`.
Value fold_constants(Module& module, Op op, TypeId type, Values operands,
                     eval::Status tolerated = eval::Status::Defined);

// The specialization constant that `op` gives, or none when SPIR-V has no way to say it.
Value fold_specialized(Module& module, Op op, TypeId type, Values operands);

// Part `index` of a constant, an undefined value or a specialized composite; otherwise none.
Value constant_part(Module& module, Value composite, u64 index);

}  // namespace shale::ir
