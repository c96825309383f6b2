#pragma once

#include "front/common/pp/token.h"
#include "front/glsl/check/context.h"

// Checks an expression and makes its tree. The parser calls these as it reads.
namespace shale::glsl {

// How far an argument is from a parameter; a lower rank is a better match.
using Rank = u8;
constexpr Rank kExact = 0;
constexpr Rank kNoMatch = 0xFF;

// literals.cpp
Expr* number_literal(Context& context, const pp::Token& token);
std::string string_literal(Context& context, const pp::Token& token);

// conversions.cpp
// `is_lenient` allows those of GLSL 400 in any version.
Rank conversion_rank(const Context& context, TypeId from, TypeId to, bool is_lenient = false);
// Tells whether it converts implicitly, with a warning if only some drivers would do it.
bool may_convert(Context& context, const Expr* expr, TypeId to);
// To a type of the same shape, whether or not that is implicit.
Expr* convert(Context& context, Expr* expr, TypeId to);
// `what` names the destination, as in "the return value".
Expr* convert_implicitly(Context& context, Expr* expr, TypeId to, std::string_view what);
// Gives both the same scalar type if one converts to the other's.
bool unify_scalars(Context& context, Expr*& a, Expr*& b);
Expr* splat(Context& context, Expr* scalar, TypeId shape);
Expr* check_condition(Context& context, Expr* expr);

// operators.cpp
Expr* unary(Context& context, pp::TokenKind op, Expr* operand, Loc loc);
Expr* binary(Context& context, pp::TokenKind op, Expr* left, Expr* right, Loc loc);
Expr* conditional(Context& context, Expr* condition, Expr* yes, Expr* no, Loc loc);
Expr* assign(Context& context, pp::TokenKind op, Expr* place, Expr* value, Loc loc);
Expr* increment(Context& context, pp::TokenKind op, Expr* place, bool is_postfix, Loc loc);
Expr* sequence(Context& context, Expr* first, Expr* second, Loc loc);

// access.cpp
Expr* identifier(Context& context, Name name, Loc loc);
Expr* refer_to(Context& context, Variable& variable, Loc loc);
Expr* swizzle(Context& context, Expr* base, std::string_view letters, Loc loc);
Expr* select_field(Context& context, Expr* base, Name name, Loc loc);
Expr* subscript(Context& context, Expr* base, Expr* index, Loc loc);
Expr* length_of(Context& context, Expr* base, Loc loc, Scalar scalar = Scalar::I32);
// `count` components of a vector, or the scalar itself.
Expr* components(Context& context, Expr* vector, List<u32> which);
Expr* nonuniform(Context& context, Expr* expr);
// The memory qualifiers that accesses through a buffer reference take from where it is kept.
u16 referenced_memory(Expr* reference);
// The Variable or Dereference that a place starts from, or null if it is no place.
Expr* root_of(Expr* expr);
bool require_writable(Context& context, Expr* place);
Expr* address_of(Context& context, Expr* place);

// For an operation on a whole array, or on a struct that holds one, which the first versions lack.
bool require_array_values(Context& context, TypeId type, Loc loc, std::string_view what);

// constructors.cpp
Expr* construct(Context& context, TypeId type, Exprs arguments, Loc loc);
// The address in a buffer reference; a constant if the reference was made from one.
Expr* address_in(Context& context, Expr* reference, TypeId integer);
// A braced list whose items have been built for `type`'s parts.
Expr* construct_from_list(Context& context, TypeId type, Exprs items, Loc loc);

// calls.cpp
Expr* call(Context& context, Name name, Exprs arguments, Loc loc);
// For the search for recursion and for functions with no body.
void note_call(Context& context, Function& callee, Loc loc);
// "name(vec3, float)"
std::string describe_call(const Context& context, std::string_view name, Exprs arguments);

}  // namespace shale::glsl
