#pragma once

#include "front/hlsl/check/expressions.h"

// Gives variables their storage. `initial` has the variable's type, or no node.
namespace shale::hlsl {

// Reports a type that no variable can have.
void require_values(Context& context, const Declared& declared);
void describe(ExprFactory& exprs, const Declared& declared, tree::Variable& variable);
// One with no name, for the code that shale adds.
TypedExpr new_local(ExprFactory& exprs, const Type* type, const TypedExpr& initial, Loc loc,
                    tree::StmtList& out);

// Stands for a value of the type where nothing is evaluated.
TypedExpr placeholder(Context& context, const Type* type, Loc loc, Access access);

// Each gives what the name then stands for. `buffer` is the cbuffer around it, or null.
TypedExpr declare_local(Context& context, const Declared& declared, const TypedExpr& initial,
                        tree::StmtList& out);
TypedExpr declare_global(Context& context, const Declared& declared, const TypedExpr& initial,
                         Record* buffer);
void define_static_member(Context& context, Scope* owner, const Declared& declared,
                          const TypedExpr& initial, bool replaces);

}  // namespace shale::hlsl
