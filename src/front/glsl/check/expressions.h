// Checks an expression and makes its tree. The parser calls these as it reads. After an error each
// gives the poison node, or false.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "front/common/pp/token.h"
#include "front/glsl/check/current_function.h"
#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

// Literals, in literals.cpp.
Expr* number_literal(ExprBuilder& builder, SymbolTable& symbols, const pp::Token& token);
// Joins adjacent string tokens into one constant.
Expr* string_literal(ExprBuilder& builder, std::span<const pp::Token> pieces);

// Conversions, in conversions.cpp.

// How well one type converts to another; a lower rank is a better match for overload resolution.
using Rank = u8;
constexpr Rank kExact = 0;
constexpr Rank kNoMatch = 0xFF;

// `is_lenient` allows the implicit conversions of GLSL 400 in any desktop version.
Rank conversion_rank(const TypeTable& types, TypeId from, TypeId to, bool is_lenient = false);
// Tells whether the expression converts implicitly, with a warning if only some drivers allow it.
bool may_convert(ExprBuilder& builder, const Expr* expr, TypeId to);
// Converts to a type of the same shape, whether or not GLSL would do so implicitly.
Expr* convert(ExprBuilder& builder, Expr* expr, TypeId to);
// `what` names the destination in the error, as in "the return value".
Expr* convert_implicitly(ExprBuilder& builder, Expr* expr, TypeId to, std::string_view what);
// Converts the narrower operand to the other's scalar type. Gives false, with no message, if
// neither converts.
bool unify_scalars(ExprBuilder& builder, Expr*& a, Expr*& b);
// Repeats a scalar over the components of `shape`. Anything else is returned unchanged.
Expr* splat(ExprBuilder& builder, Expr* scalar, TypeId shape);
Expr* check_condition(const ExprBuilder& builder, Expr* expr);

// Operators, in operators.cpp.
Expr* unary(ExprBuilder& builder, pp::TokenKind op, Expr* operand, Loc loc);
Expr* binary(ExprBuilder& builder, pp::TokenKind op, Expr* left, Expr* right, Loc loc);
Expr* conditional(ExprBuilder& builder, Expr* condition, Expr* yes, Expr* no, Loc loc);
// `op` is `=` or a compound assignment.
Expr* assign(ExprBuilder& builder, pp::TokenKind op, Expr* place, Expr* value, Loc loc);
// `op` is `++` or `--`.
Expr* increment(ExprBuilder& builder, pp::TokenKind op, Expr* place, bool is_postfix, Loc loc);
// The comma operator.
Expr* sequence(ExprBuilder& builder, Expr* first, Expr* second, Loc loc);

// Names and accesses, in access.cpp. A "place" is an lvalue: a variable or a part of one.

// A built-in variable or constant is declared here, at its first use.
Expr* identifier(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader, Name name,
                 Loc loc);
Expr* refer_to(ExprBuilder& builder, Variable& variable, Loc loc);
Expr* swizzle(ExprBuilder& builder, Expr* base, std::string_view letters, Loc loc);
// `base.name`: a member of a struct, a block or a buffer reference, or a swizzle.
Expr* select_field(ExprBuilder& builder, Expr* base, Name name, Loc loc);
Expr* subscript(ExprBuilder& builder, Expr* base, Expr* index, Loc loc);
// `base.length()`, or with Scalar::I64 `base.length64()`.
Expr* length_of(ExprBuilder& builder, Expr* base, Loc loc, Scalar scalar);
// A swizzle by component numbers. A scalar is repeated.
Expr* components(ExprBuilder& builder, Expr* vector, List<u32> which);
// `nonuniformEXT(expr)`
Expr* nonuniform(ExprBuilder& builder, Expr* expr);
// The memory qualifiers that accesses through a buffer reference inherit from the variable or
// member that holds the reference.
u16 referenced_memory(Expr* reference);
// The Variable or Dereference node that a place starts from, or null if `expr` is no place.
Expr* root_of(Expr* expr);
// `require_writable` and `address_of` also mark the variable as written, and as needing memory.
bool require_writable(const TypeTable& types, Expr* place);
Expr* address_of(ExprBuilder& builder, Expr* place);
// GLSL 110 and ES 100 have no operations on a whole array. In those versions this reports `what` if
// the type is an array or, in ES, a struct that holds an array.
bool require_array_values(const TypeTable& types, TypeId type, Loc loc, std::string_view what);

// Constructors, in constructors.cpp.
Expr* construct(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc);
// `(type) operand`, of GL_NV_explicit_typecast.
Expr* cast(ExprBuilder& builder, TypeId type, Expr* operand, Loc loc);
// `{a, b}`, whose items have been checked against the parts of `type`.
Expr* construct_from_list(ExprBuilder& builder, TypeId type, Exprs items, Loc loc);
// `{}`, of GL_EXT_null_initializer.
Expr* null_initializer(ExprBuilder& builder, TypeId type, Loc loc);
// Converts a buffer reference to its address, of type `integer`. The result is a constant if the
// reference was made from a constant.
Expr* reference_to_address(ExprBuilder& builder, Expr* reference, TypeId integer);

// Calls, in calls.cpp.

// `extent` runs from the name to the closing parenthesis.
Expr* call(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
           CurrentFunction& current, Name name, Exprs arguments, SourceRange extent);
// The name of a function as an argument. The built-in function that takes it chooses the overload.
Expr* function_operand(ExprBuilder& builder, Function& first_overload, Loc loc);
// For messages, such as "name(vec3, float)".
std::string describe_call(const TypeTable& types, std::string_view name, Exprs arguments);

}  // namespace shale::glsl
