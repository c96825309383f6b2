#pragma once

#include "ir/builder.h"

// Operations on scalars, vectors, matrices and aggregates that can take several instructions.
// `flags` are the ir::flag bits for those instructions.
namespace shale::lower {

// Converts to a type of the same shape with another scalar type.
ir::Value convert(ir::Builder& builder, ir::Value value, ir::TypeId to, u16 flags = 0);
// Fills a vector or a matrix with the components of `parts`, in order. Extra ones are dropped.
ir::Value construct(ir::Builder& builder, ir::TypeId type, ir::Values parts, u16 flags);
// Makes a matrix from the upper left corner of another, padded from the identity matrix, or from a
// scalar, which goes on the diagonal.
ir::Value reshape(ir::Builder& builder, ir::TypeId matrix, ir::Value from, u16 flags);
// Compares two whole values of any type, by `==` if `equal` and otherwise by `!=`.
ir::Value compare(ir::Builder& builder, ir::Value a, ir::Value b, bool equal);
// Emits `op`, once for each column if `type` is a matrix and SPIR-V has `op` only for vectors.
ir::Value operate(ir::Builder& builder, Op op, ir::TypeId type, ir::Values operands, u16 flags);

}  // namespace shale::lower
