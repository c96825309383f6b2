#pragma once

#include "front/hlsl/check/expr_factory.h"

// Applies a declaration's modifiers and array dimensions to the type that it names.
namespace shale::hlsl {

// Applies kConst and kReference, which only a typedef or a template argument keeps in its type.
const Type* with_qualifiers(Types& types, const Type* type, u32 modifiers);
// The inverse of `with_qualifiers`: gives the modifiers that `type` carries.
u32 qualifiers_of(const Type* type);

// Applies `unsigned`, `row_major` and `column_major`, and checks `unorm` and `snorm`. A matrix with
// no order of its own gets `default_order`, which `#pragma pack_matrix` sets.
const Type* with_modifiers(ExprFactory& exprs, const Type* type, u32 modifiers, Order default_order,
                           Loc loc);

// `length` is a Constant (0 for `[]`) or a type that depends on template parameters.
const Type* array_of(ExprFactory& exprs, const Type* element, const Type* length, Loc loc);

// Fails if no variable can have the declared type, as with void or an undefined struct.
void require_storable(ExprFactory& exprs, const Declared& declared);

}  // namespace shale::hlsl
