#pragma once

#include "front/hlsl/expressions.h"

// Gives variables their storage. `initial` has the variable's type, or no node.
namespace shale::hlsl {

// Reports a type that no variable can have.
void require_values(Context& context, const Declared& declared);
void describe(Context& context, const Declared& declared, tree::Variable& variable);
// One with no name, for the code that shale adds.
Term new_local(Context& context, const Type* type, const Term& initial, Loc loc,
               tree::StmtList& out);

// Stands for a value of the type where nothing is evaluated.
Term placeholder(Context& context, const Type* type, Loc loc, Access access);

// Each gives what the name then stands for. `buffer` is the cbuffer around it, or null.
Term declare_local(Context& context, const Declared& declared, const Term& initial,
                   tree::StmtList& out);
Term declare_global(Context& context, const Declared& declared, const Term& initial,
                    Record* buffer);
void define_static_member(Context& context, Scope* owner, const Declared& declared,
                          const Term& initial, bool replaces);

// `scope`, with the names of `bindings` too, if there are any.
Scope* with_bindings(Context& context, Scope* scope, Scope* bindings);

}  // namespace shale::hlsl
