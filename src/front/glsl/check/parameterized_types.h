#pragma once

#include "front/glsl/check/context.h"

// The types that take parameters between angle brackets.
namespace shale::glsl {

// Reports what is wrong, and then gives None. Tensor layouts and views have no `component`.
TypeId parameterized_type(Context& context, Parameterized kind, TypeId component, Exprs parameters,
                          Loc loc);

// The parameters of a cooperative matrix type.
enum class MatrixParameter : u8 { Scope, Rows, Columns, Use };
enum class MatrixUse : u8 { A, B, Accumulator };

inline ir::Value matrix_parameter(const Context& context, TypeId matrix, MatrixParameter which) {
  return context.types.parameters(matrix)[raw(which)];
}

// Specialization constants may turn out equal, so only plain constants are known to differ.
inline bool known_to_differ(const Context& context, ir::Value a, ir::Value b) {
  return a != b && context.module.is_constant(a) && context.module.is_constant(b);
}

inline bool may_have_use(Context& context, TypeId matrix, MatrixUse use) {
  return !known_to_differ(context, matrix_parameter(context, matrix, MatrixParameter::Use),
                          context.module.uint32(raw(use)));
}

// The number of dimensions of a tensor, a tensor layout or a view, before specialization.
u32 tensor_rank(const Context& context, TypeId type);

// cooperative_matrices.cpp. `flags` go on the conversion of the components.
Expr* convert_cooperative_matrix(Context& context, TypeId to, Expr* matrix, u8 flags, Loc loc);

}  // namespace shale::glsl
