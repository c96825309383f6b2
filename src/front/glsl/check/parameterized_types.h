// The types that take parameters between angle brackets, such as
// `coopmat<float16_t, scope, 16, 16, use>`.
#pragma once

#include "front/glsl/check/expr_builder.h"

namespace shale::glsl {

// Makes a parameterized type, or reports an error and gives None. Tensor layouts and views ignore
// `component`.
TypeId parameterized_type(ExprBuilder& builder, Parameterized kind, TypeId component,
                          Exprs parameters, Loc loc);

// The parameters of a cooperative matrix type.
enum class MatrixParameter : u8 { Scope, Rows, Columns, Use };
enum class MatrixUse : u8 { A, B, Accumulator };

inline ir::Value matrix_parameter(const TypeTable& types, TypeId matrix, MatrixParameter which) {
  return types.module.types.parameters(matrix)[raw(which)];
}

// Two specialization constants may turn out equal, so only plain constants are known to differ.
inline bool known_to_differ(const TypeTable& types, ir::Value a, ir::Value b) {
  return a != b && types.module.is_constant(a) && types.module.is_constant(b);
}

inline bool may_have_use(TypeTable& types, TypeId matrix, MatrixUse use) {
  return !known_to_differ(types, matrix_parameter(types, matrix, MatrixParameter::Use),
                          types.module.uint32(raw(use)));
}

// The number of dimensions of a tensor, a tensor layout or a view. If that is a specialization
// constant, this gives its default value.
u32 tensor_rank(const TypeTable& types, TypeId type);

// Converts a matrix to another component type or use; in cooperative_matrices.cpp. `flags` are the
// ir::flag bits for the conversion of the components.
Expr* convert_cooperative_matrix(ExprBuilder& builder, TypeId to, Expr* matrix, u8 flags, Loc loc);

}  // namespace shale::glsl
