#pragma once

#include <functional>

#include "front/hlsl/context.h"
#include "front/pp/token.h"

// The checks of expressions. One that fails reports why and throws Abandoned.
namespace shale::hlsl {

// In conversions.cpp.
constexpr u64 kNoConversion = ~u64{0};
// Orders the conversions that DXC scores alike.
u64 conversion_cost(const Context& context, const Type* from, const Type* to);
Term convert_to_other(Context& context, const Term& term, const Type* to);
inline Term convert(Context& context, const Term& term, const Type* to) {
  return term.type == to->plain ? term : convert_to_other(context, term, to->plain);
}
Term cast(Context& context, const Term& term, const Type* to, Loc loc);
// A place of another type that reads and writes `place`.
Term converted_place(Context& context, const Term& place, const Type* to);
// An enumerator as its integer. Reports what is not numbers.
Term enum_as_number(Context& context, const Term& term, std::string_view for_what);
inline Term arithmetic(Context& context, const Term& term, std::string_view for_what) {
  return term.type->is_numeric() ? term : enum_as_number(context, term, for_what);
}
// A literal as an int or a float.
Term concrete(Context& context, const Term& term);
Term condition(Context& context, const Term& term);
Base common_base(Base a, Base b);
// The numbers that both can be, by splatting a scalar or cutting the larger short; or null.
const Type* common_shape(Context& context, const Type* a, const Type* b, Base base);

// In initializers.cpp.
Term construct(Context& context, const Type* type, Terms arguments, Loc loc);
// From a flattened list. An array with no size gets it from the list.
Term initialize(Context& context, const Type* type, Terms items, Loc loc);
// From the first leaves of the items.
Term refill(Context& context, const Type* type, Terms items, Loc loc);

// In operators.cpp.
Term unary(Context& context, pp::TokenKind op, const Term& operand, Loc loc);
Term increment(Context& context, pp::TokenKind op, const Term& place, bool gives_old, Loc loc);
Term binary(Context& context, pp::TokenKind op, const Term& left, const Term& right, Loc loc);
// `op` is Assign or a compound assignment.
Term assign(Context& context, pp::TokenKind op, const Term& place, const Term& value, Loc loc);
inline Term assign(Context& context, const Term& place, const Term& value) {
  return assign(context, pp::TokenKind::Assign, place, value, place.loc);
}
// An assignment or a prefix `++` or `--` stands for its variable, as in C++.
bool gives_place(const Context& context, const Term& term);
// That variable, once it is changed; or else `term` itself.
Term as_place(Context& context, const Term& term);
// Gives `place` the value of `change`, which is called with its old one.
Term update(Context& context, const Term& place, const Term& operand,
            const std::function<Term(const Term&, const Term&)>& change);
Term conditional(Context& context, const Term& test, const Term& yes, const Term& no, Loc loc);
// Evaluates both, and chooses for each component.
Term select(Context& context, const Term& test, const Term& yes, const Term& no, Loc loc);
Term logical_each(Context& context, Op op, const Term& left, const Term& right, Loc loc);

// In access.cpp.
Term member(Context& context, const Term& whole, Name name, Loc loc);
Term field_of(Context& context, const Term& whole, const Field& field, Loc loc);
// A struct as its base, or as itself; the node is null if it is neither.
Term as_base(Context& context, const Term& whole, const Type* base);
Term subscript(Context& context, const Term& whole, const Term& index, Loc loc);
Term dereference(Context& context, const Term& pointer, const Type* type, Access access);
// The node that a place is the whole or a part of.
Expr& root_of(const Term& place);
// Reports what cannot be written, and notes that it is.
void require_writable(Context& context, const Term& place, std::string_view what);

// In literals.cpp. Gives what follows the number too, as in `1.xxx`.
Term number_literal(Context& context, std::string_view text, Loc loc, std::string_view& swizzle);

}  // namespace shale::hlsl
