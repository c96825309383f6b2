#pragma once

#include <functional>

#include "front/common/pp/token.h"
#include "front/hlsl/check/context.h"

// The checks of expressions. One that fails reports why and throws Abandoned.
namespace shale::hlsl {

// In conversions.cpp.
constexpr u64 kNoConversion = ~u64{0};
// Orders the conversions that DXC scores alike.
u64 conversion_cost(const ExprFactory& exprs, const Type* from, const Type* to);
TypedExpr convert_to_other(ExprFactory& exprs, const TypedExpr& term, const Type* to);
inline TypedExpr convert(ExprFactory& exprs, const TypedExpr& term, const Type* to) {
  return term.type == to->plain ? term : convert_to_other(exprs, term, to->plain);
}
TypedExpr cast(ExprFactory& exprs, const TypedExpr& term, const Type* to, Loc loc);
// A place of another type that reads and writes `place`.
TypedExpr converted_place(ExprFactory& exprs, const TypedExpr& place, const Type* to);
// An enumerator as its integer. Reports what is not numbers.
TypedExpr enum_as_number(ExprFactory& exprs, const TypedExpr& term, std::string_view for_what);
inline TypedExpr arithmetic(ExprFactory& exprs, const TypedExpr& term, std::string_view for_what) {
  return term.type->is_numeric() ? term : enum_as_number(exprs, term, for_what);
}
// A literal as an int or a float.
TypedExpr concrete(ExprFactory& exprs, const TypedExpr& term);
TypedExpr condition(ExprFactory& exprs, const TypedExpr& term);
Base common_base(Base a, Base b);
// The numbers that both can be, by splatting a scalar or cutting the larger short; or null.
const Type* common_shape(ExprFactory& exprs, const Type* a, const Type* b, Base base);

// In initializers.cpp.
TypedExpr construct(ExprFactory& exprs, const Type* type, TypedExprs arguments, Loc loc);
// From a flattened list. An array with no size gets it from the list.
TypedExpr initialize(ExprFactory& exprs, const Type* type, TypedExprs items, Loc loc);
// From the first leaves of the items.
TypedExpr refill(ExprFactory& exprs, const Type* type, TypedExprs items, Loc loc);

// In operators.cpp.
TypedExpr unary(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& operand, Loc loc);
TypedExpr increment(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& place, bool gives_old,
                    Loc loc);
TypedExpr binary(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& left,
                 const TypedExpr& right, Loc loc);
// `op` is Assign or a compound assignment.
TypedExpr assign(ExprFactory& exprs, pp::TokenKind op, const TypedExpr& place,
                 const TypedExpr& value, Loc loc);
inline TypedExpr assign(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& value) {
  return assign(exprs, pp::TokenKind::Assign, place, value, place.loc);
}
// An assignment or a prefix `++` or `--` stands for its variable, as in C++.
bool gives_place(const ExprFactory& exprs, const TypedExpr& term);
// That variable, once it is changed; or else `term` itself.
TypedExpr as_place(ExprFactory& exprs, const TypedExpr& term);
// Gives `place` the value of `change`, which is called with its old one.
TypedExpr update(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& operand,
                 const std::function<TypedExpr(const TypedExpr&, const TypedExpr&)>& change);
TypedExpr conditional(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                      const TypedExpr& no, Loc loc);
// Evaluates both, and chooses for each component.
TypedExpr select(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                 const TypedExpr& no, Loc loc);
TypedExpr logical_each(ExprFactory& exprs, Op op, const TypedExpr& left, const TypedExpr& right,
                       Loc loc);

// In access.cpp.
TypedExpr member(ExprFactory& exprs, SymbolTable& symbols, const TypedExpr& whole, Name name,
                 Loc loc);
TypedExpr field_of(ExprFactory& exprs, const TypedExpr& whole, const Field& field, Loc loc);
// A struct as its base, or as itself; the node is null if it is neither.
TypedExpr as_base(ExprFactory& exprs, const TypedExpr& whole, const Type* base);
TypedExpr subscript(ExprFactory& exprs, const TypedExpr& whole, const TypedExpr& index, Loc loc);
TypedExpr dereference(ExprFactory& exprs, const TypedExpr& pointer, const Type* type,
                      Access access);
// The node that a place is the whole or a part of.
Expr& root_of(const TypedExpr& place);
// Reports what cannot be written, and notes that it is.
void require_writable(ExprFactory& exprs, const TypedExpr& place, std::string_view what);

// In literals.cpp. Gives what follows the number too, as in `1.xxx`.
TypedExpr number_literal(ExprFactory& exprs, std::string_view text, Loc loc,
                         std::string_view& swizzle);

}  // namespace shale::hlsl
