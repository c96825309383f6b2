// The built-in functions of extensions that have no fixed signature, because their types depend on
// an argument. special_functions.cpp has the table of their names.
#pragma once

#include <string_view>

#include "front/glsl/check/current_function.h"
#include "front/glsl/check/expr_builder.h"

namespace shale::glsl {

// One call of a special function. If an argument does not fit, each method reports an error and
// gives the poison node.
struct SpecialCall {
  enum class Access : u8 { Reads, Writes };

  u32 count() const { return size32(arguments); }
  // The type of an argument, or None past the last one.
  TypeId type_id(u32 index) const {
    return index < count() ? arguments[index]->type : TypeId::None;
  }
  Type type(u32 index) const { return builder.types[type_id(index)]; }
  bool is(u32 index, TypeKind kind) const { return type(index).is(kind); }
  bool is(u32 index, Op type_op) const {
    return builder.module.types.is_extension_type(type_id(index), type_op);
  }
  bool is_function(u32 index) const {
    return index < count() && arguments[index]->is(ExprKind::FunctionOperand);
  }

  // Argument `index`, converted implicitly to `wanted`.
  Expr* value(u32 index, TypeId wanted) const;
  // Like `value`, for an argument that must be a constant or a specialization constant.
  Expr* constant(u32 index, TypeId wanted) const;
  // The argument as a uint or, with GL_EXT_shader_64bit_indexing, a uint64_t.
  Expr* offset(u32 index) const;
  // The argument, which must be an array in a buffer or, if `may_be_shared`, in shared memory.
  Expr* array_in_memory(u32 index, Access access, bool may_be_shared) const;
  // The address of `array[element]`. Argument `index` is the array, checked by `array_in_memory`,
  // and the next argument is the element's index.
  Expr* element_address(u32 index, Access access, bool may_be_shared) const;

  // Makes an Operation node for `op`.
  Expr* apply(TypeId result, Exprs operands) const {
    return builder.operation(op, result, loc, operands);
  }
  // Makes the operation, and stores its result in the `out` argument `index`.
  Expr* apply_into(u32 index, Exprs operands) const {
    return store(index, apply(type_id(index), operands));
  }
  Expr* store(u32 index, Expr* result) const;
  // Reports that the arguments are not the `expected` ones.
  Expr* refuse(std::string_view expected) const;

  ExprBuilder& builder;
  CurrentFunction& current;
  std::string_view name;
  Exprs arguments;
  Loc loc;
  Op op;
};

// cooperative_matrices.cpp
Expr* matrix_transfer(const SpecialCall& call);
Expr* matrix_multiply_add(const SpecialCall& call);
Expr* matrix_saturate(const SpecialCall& call);
Expr* matrix_transpose(const SpecialCall& call);
Expr* matrix_from_or_to_array(const SpecialCall& call);
Expr* array_bitcast(const SpecialCall& call);
Expr* array_slice(const SpecialCall& call);

// matrix_callbacks.cpp
Expr* matrix_reduce(const SpecialCall& call);
Expr* matrix_per_element(const SpecialCall& call);
// Checks that argument `index` names a callback that decodes a tensor's elements, one at a time or
// with `gives_vector` several.
Expr* decode_function(const SpecialCall& call, u32 index, u32 rank, bool gives_vector);

// tensor_functions.cpp
Expr* tensor_addressing_create(const SpecialCall& call);
Expr* tensor_addressing_change(const SpecialCall& call);
Expr* tensor_matrix_transfer(const SpecialCall& call);
Expr* tensor_transfer(const SpecialCall& call);
Expr* tensor_size(const SpecialCall& call);

// cooperative_vectors.cpp
Expr* vector_transfer(const SpecialCall& call);
Expr* vector_multiply(const SpecialCall& call);
Expr* vector_outer_product(const SpecialCall& call);

}  // namespace shale::glsl
