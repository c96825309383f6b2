#pragma once

#include "front/hlsl/check/expressions.h"

// How well functions and templates fit their arguments.
namespace shale::hlsl {

bool have_same_parameters(const Function& a, const Function& b);
bool have_same_signature(const Function& a, const Function& b);

// The least wins.
struct CallCost {
  auto operator<=>(const CallCost&) const = default;

  bool lacks_variable = false;  // for an output of a function that is not a method
  u64 score = 0;                // DXC's
  u64 conversions = 0;          // settles what DXC calls ambiguous
};
// None if it cannot take them.
std::optional<CallCost> cost_of_call(const ExprFactory& exprs, const Function& function,
                                     TypedExprs arguments);
// The explicit specialization of an instance of a template, or else the function itself.
Function& specialized(ExprFactory& exprs, Function& function);
std::string signature_of(const Function& function);

// With neither `object` nor `generic`, an array of its first argument.
const Type* pattern_of(ExprFactory& exprs, const ObjectInfo* object, Template* generic,
                       TypeList arguments);
const Type* pattern_of_parameter(ExprFactory& exprs, const Type* parameter, TypeList arguments);
const Type* template_as_argument(ExprFactory& exprs, Template& generic);
bool any_is_dependent(TypeList types);
// Whether deduction could fill a parameter whose position is `first` or more.
bool has_parameter_from(const Type* pattern, size_t first);
// Fills the parameters that `pattern` names, from `actual`. Those before `given` stay as they are.
// False if the two cannot be the same.
bool deduce(ExprFactory& exprs, const Type* pattern, const Type* actual, TypeVector& parameters,
            size_t given = 0);
// More for a template that fits less.
int specificity(const Template& generic);

}  // namespace shale::hlsl
