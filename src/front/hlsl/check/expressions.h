#pragma once

#include <functional>

#include "front/common/pp/token.h"
#include "front/hlsl/check/context.h"

// The checks of expressions. One that fails reports why and throws Abandoned.
namespace shale::hlsl {

// In conversions.cpp.
constexpr u64 kNoConversion = ~u64{0};
// Orders the conversions that DXC scores alike.
u64 conversion_cost(const Context& context, const Type* from, const Type* to);
TypedExpr convert_to_other(Context& context, const TypedExpr& term, const Type* to);
inline TypedExpr convert(Context& context, const TypedExpr& term, const Type* to) {
  return term.type == to->plain ? term : convert_to_other(context, term, to->plain);
}
TypedExpr cast(Context& context, const TypedExpr& term, const Type* to, Loc loc);
// A place of another type that reads and writes `place`.
TypedExpr converted_place(Context& context, const TypedExpr& place, const Type* to);
// An enumerator as its integer. Reports what is not numbers.
TypedExpr enum_as_number(Context& context, const TypedExpr& term, std::string_view for_what);
inline TypedExpr arithmetic(Context& context, const TypedExpr& term, std::string_view for_what) {
  return term.type->is_numeric() ? term : enum_as_number(context, term, for_what);
}
// A literal as an int or a float.
TypedExpr concrete(Context& context, const TypedExpr& term);
TypedExpr condition(Context& context, const TypedExpr& term);
Base common_base(Base a, Base b);
// The numbers that both can be, by splatting a scalar or cutting the larger short; or null.
const Type* common_shape(Context& context, const Type* a, const Type* b, Base base);

// In initializers.cpp.
TypedExpr construct(Context& context, const Type* type, TypedExprs arguments, Loc loc);
// From a flattened list. An array with no size gets it from the list.
TypedExpr initialize(Context& context, const Type* type, TypedExprs items, Loc loc);
// From the first leaves of the items.
TypedExpr refill(Context& context, const Type* type, TypedExprs items, Loc loc);

// In operators.cpp.
TypedExpr unary(Context& context, pp::TokenKind op, const TypedExpr& operand, Loc loc);
TypedExpr increment(Context& context, pp::TokenKind op, const TypedExpr& place, bool gives_old,
                    Loc loc);
TypedExpr binary(Context& context, pp::TokenKind op, const TypedExpr& left, const TypedExpr& right,
                 Loc loc);
// `op` is Assign or a compound assignment.
TypedExpr assign(Context& context, pp::TokenKind op, const TypedExpr& place, const TypedExpr& value,
                 Loc loc);
inline TypedExpr assign(Context& context, const TypedExpr& place, const TypedExpr& value) {
  return assign(context, pp::TokenKind::Assign, place, value, place.loc);
}
// An assignment or a prefix `++` or `--` stands for its variable, as in C++.
bool gives_place(const Context& context, const TypedExpr& term);
// That variable, once it is changed; or else `term` itself.
TypedExpr as_place(Context& context, const TypedExpr& term);
// Gives `place` the value of `change`, which is called with its old one.
TypedExpr update(Context& context, const TypedExpr& place, const TypedExpr& operand,
                 const std::function<TypedExpr(const TypedExpr&, const TypedExpr&)>& change);
TypedExpr conditional(Context& context, const TypedExpr& test, const TypedExpr& yes,
                      const TypedExpr& no, Loc loc);
// Evaluates both, and chooses for each component.
TypedExpr select(Context& context, const TypedExpr& test, const TypedExpr& yes, const TypedExpr& no,
                 Loc loc);
TypedExpr logical_each(Context& context, Op op, const TypedExpr& left, const TypedExpr& right,
                       Loc loc);

// In access.cpp.
TypedExpr member(Context& context, const TypedExpr& whole, Name name, Loc loc);
TypedExpr field_of(Context& context, const TypedExpr& whole, const Field& field, Loc loc);
// A struct as its base, or as itself; the node is null if it is neither.
TypedExpr as_base(Context& context, const TypedExpr& whole, const Type* base);
TypedExpr subscript(Context& context, const TypedExpr& whole, const TypedExpr& index, Loc loc);
TypedExpr dereference(Context& context, const TypedExpr& pointer, const Type* type, Access access);
// The node that a place is the whole or a part of.
Expr& root_of(const TypedExpr& place);
// Reports what cannot be written, and notes that it is.
void require_writable(Context& context, const TypedExpr& place, std::string_view what);

// In literals.cpp. Gives what follows the number too, as in `1.xxx`.
TypedExpr number_literal(Context& context, std::string_view text, Loc loc,
                         std::string_view& swizzle);

}  // namespace shale::hlsl
