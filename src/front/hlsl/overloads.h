#pragma once

#include "front/hlsl/expressions.h"

// How well functions and templates fit their arguments.
namespace shale::hlsl {

bool have_same_parameters(const Function& a, const Function& b);
// kNoConversion if it cannot take them.
u64 cost_of_call(const Context& context, const Function& function, Terms arguments);
std::string signature_of(const Function& function);

// With neither `object` nor `generic`, an array of its first argument.
const Type* pattern_of(Context& context, const ObjectInfo* object, Template* generic,
                       TypeList arguments);
// Fills the parameters that `pattern` names, from `actual`. Those before `given` stay as they are.
// False if the two cannot be the same.
bool deduce(Context& context, const Type* pattern, const Type* actual, TypeVector& parameters,
            size_t given = 0);
// More for a template that fits less.
int specificity(const Template& generic);

}  // namespace shale::hlsl
