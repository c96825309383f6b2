#pragma once

#include <functional>
#include <string_view>

#include "front/common/pp/token.h"
#include "front/hlsl/check/expr_factory.h"
#include "front/hlsl/check/symbol_table.h"

// The checks of expressions. Each takes checked operands, and gives the checked result. On an error
// it reports the cause and throws Abandoned.
//
// A "place" is an lvalue. A "leaf" is a scalar or an object that is left when all vectors,
// matrices, arrays and structs are flattened.
namespace shale::hlsl {

// In conversions.cpp.

constexpr u64 kNoConversion = ~u64{0};
// Gives 0 for equal types, more for a worse implicit conversion, and kNoConversion if there is
// none.
u64 conversion_cost(const ExprFactory& exprs, const Type* from, const Type* to);
TypedExpr convert_to_other(ExprFactory& exprs, const TypedExpr& term, const Type* to);
// An implicit conversion.
inline TypedExpr convert(ExprFactory& exprs, const TypedExpr& term, const Type* to) {
  return term.type == to->plain ? term : convert_to_other(exprs, term, to->plain);
}
// Any conversion that a cast allows, with no warning.
TypedExpr cast(ExprFactory& exprs, const TypedExpr& term, const Type* to, Loc loc);
// A cast that is written in the source. The result is still a place if the cast only drops the last
// components of a vector, or only regroups an aggregate's scalars. The second case does not apply
// if a member access or a subscript follows, which `is_accessed` tells.
TypedExpr explicit_cast(ExprFactory& exprs, const TypedExpr& term, const Type* to, bool is_accessed,
                        Loc loc);
// Gives a place of the type `to`, which converts when `place` is read or written through it.
TypedExpr converted_place(ExprFactory& exprs, const TypedExpr& place, const Type* to);
TypedExpr enum_as_number(ExprFactory& exprs, const TypedExpr& term, std::string_view for_what);
// Gives a scalar, vector or matrix unchanged, and an enum as its underlying integer. Fails for any
// other type. `for_what` names the operation in the message.
inline TypedExpr arithmetic(ExprFactory& exprs, const TypedExpr& term, std::string_view for_what) {
  return term.type->is_numeric() ? term : enum_as_number(exprs, term, for_what);
}
// Gives a literal its default type: float, or the first of int, uint and int64_t that holds its
// value. Any other expression is returned unchanged.
TypedExpr concrete(ExprFactory& exprs, const TypedExpr& term);
// Converts the test of a branch or a loop to bool.
TypedExpr condition(ExprFactory& exprs, const TypedExpr& term);
// The usual arithmetic conversions.
Base common_base(Base a, Base b);
// Gives the type with the scalar `base` that both shapes convert to, by splatting a scalar or
// truncating the larger shape. Gives null if there is none.
const Type* common_shape(ExprFactory& exprs, const Type* a, const Type* b, Base base);

// In initializers.cpp.

// As in `float3(xy, 1)`.
TypedExpr construct(ExprFactory& exprs, const Type* type, TypedExprs arguments, Loc loc);
// For an initializer list, whose items must have as many leaves as `type`. If `type` is an unsized
// array, the list determines the size of the result.
TypedExpr initialize(ExprFactory& exprs, const Type* type, TypedExprs items, Loc loc);
// Fills `type` with the first leaves of the items, and drops the rest.
TypedExpr refill(ExprFactory& exprs, const Type* type, TypedExprs items, Loc loc);

// In operators.cpp.

TypedExpr unary(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& operand, Loc loc);
// `++` or `--`. The postfix forms give the old value.
TypedExpr increment(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& operand, bool gives_old,
                    Loc loc);
TypedExpr binary(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& left,
                 const TypedExpr& right, Loc loc);
// `op` is Assign, or a compound assignment such as PlusAssign.
TypedExpr assign(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& target,
                 const TypedExpr& value, Loc loc);
inline TypedExpr assign(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& value) {
  return assign(exprs, pp::TokenKind::Assign, place, value, place.loc);
}
// As in C++, an assignment or a prefix `++` or `--` is a place: `(a = b).x = 1`. That form needs
// more nodes, so such an expression is first checked as a value. `gives_place` recognizes one, and
// `as_place` rewrites it into a place. `as_place` returns any other expression unchanged.
bool gives_place(const ExprFactory& exprs, const TypedExpr& term);
TypedExpr as_place(ExprFactory& exprs, const TypedExpr& term);
// Assigns `change(old value, operand)` to `place`, whose indices are evaluated once.
TypedExpr update(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& operand,
                 const std::function<TypedExpr(const TypedExpr&, const TypedExpr&)>& change);
// `?:`, which short-circuits since HLSL 2021, and acts as `select` in earlier versions.
TypedExpr conditional(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                      const TypedExpr& no, Loc loc);
// Evaluates both results, and chooses between them for each component.
TypedExpr select(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                 const TypedExpr& no, Loc loc);
// LogicalAnd or LogicalOr for each component, with no short circuit.
TypedExpr logical_componentwise(ExprFactory& exprs, Op op, const TypedExpr& left,
                                const TypedExpr& right, Loc loc);

// In access.cpp.

// Prepares the operand to the left of a dot: a ConstantBuffer<T> becomes its T.
TypedExpr accessed_object(ExprFactory& exprs, const TypedExpr& term);
// `whole.name`, for a swizzle, a field or a static member.
TypedExpr member(ExprFactory& exprs, SymbolTable& symbols, const TypedExpr& whole, Name name,
                 Loc loc);
// `field` must belong directly to the type of `whole`.
TypedExpr field_of(ExprFactory& exprs, const TypedExpr& whole, const Field& field, Loc loc);
// Like `field_of`, but the field may also belong to a base or an anonymous member. If `whole` has
// no such field, the result has no node.
TypedExpr field_of_object(ExprFactory& exprs, const TypedExpr& whole, const Symbol& field, Loc loc);
// Gives the part of a struct that has the type `base`: a base, an anonymous member, or the struct
// itself. If there is no such part, the result has no node.
TypedExpr as_base(ExprFactory& exprs, const TypedExpr& whole, const Type* base);
// The swizzle `.x`, `.xy` or `.xyz`.
TypedExpr first_components(ExprFactory& exprs, const TypedExpr& vector, u32 count, Loc loc);
TypedExpr subscript(ExprFactory& exprs, const TypedExpr& whole, const TypedExpr& given, Loc loc);
TypedExpr dereference(ExprFactory& exprs, const TypedExpr& pointer, const Type* type,
                      Access access);
// Strips members, indices and swizzles: for `a.b[i].x` it gives the node of `a`.
const Expr& root_of(const Expr& place);
inline Expr& root_of(const TypedExpr& place) { return const_cast<Expr&>(root_of(*place.node)); }
// Whether `variable` is a local, a parameter or a static, and so invisible to other invocations.
bool is_private_to_invocation(const ir::Module& module, const tree::Variable& variable);
// Fails unless `place` can be assigned to, and marks its variable as written. `what` names the
// operator or the function in the message.
void require_writable(ExprFactory& exprs, const TypedExpr& place, std::string_view what);

// In literals.cpp.

// The token may end with swizzles, as `1.xxx` does. `swizzles` then gets the text after the dot.
TypedExpr number_literal(ExprFactory& exprs, std::string_view text, Loc loc,
                         std::string_view& swizzles);

}  // namespace shale::hlsl
