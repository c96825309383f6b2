#pragma once

#include "front/hlsl/check/expr_factory.h"

// The checks of globals that the application supplies. Each `make_` function gives the expression
// that the declared name is to stand for.
namespace shale::hlsl {

// For a resource, a push constant, a shader record or a plain constant. A plain constant becomes a
// member of `buffer`, or of $Globals if that is null.
TypedExpr make_uniform(ExprFactory& exprs, const Declared& declared, Record* buffer);
// `id` is the attribute vk::constant_id.
TypedExpr make_specialization_constant(ExprFactory& exprs, const Declared& declared,
                                       const TypedExpr& initial, const Attribute& id);

// Gives the offset in bytes that `packoffset` means, and checks that the type can start there.
u32 packed_offset(Reporter& reporter, const Type* type, u32 register_number, u32 component,
                  Loc loc);

}  // namespace shale::hlsl
