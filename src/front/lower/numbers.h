#pragma once

#include "ir/builder.h"

// Operations on numbers and aggregates that take several instructions.
namespace shale::lower {

// To a type of the same shape.
ir::Value convert(ir::Builder& builder, ir::Value value, ir::TypeId to, u16 flags = 0);
ir::Value construct(ir::Builder& builder, ir::TypeId type, ir::Values parts, u16 flags);
ir::Value reshape(ir::Builder& builder, ir::TypeId matrix, ir::Value from, u16 flags);
// `==` if `equal`, else `!=`.
ir::Value compare(ir::Builder& builder, ir::Value a, ir::Value b, bool equal);
// Column by column if the result is a matrix and SPIR-V has `op` only for vectors.
ir::Value operate(ir::Builder& builder, Op op, ir::TypeId type, ir::Values operands, u16 flags);

}  // namespace shale::lower
