#pragma once

#include <functional>

#include "front/hlsl/check/expressions.h"

// Calls of the shader's own functions.
namespace shale::hlsl {

// Sets what lowering needs to know of the parameters.
void list_parameters(Context& context, Function& function);
// Calls may already point to `declaration`, so it is the one that stays.
void take_definition(Context& context, Function& declaration, const Function& definition);

// With an argument for every parameter. `object` has no node unless it is a method.
TypedExpr make_call(Context& context, Function& function, const TypedExpr& object,
                    TypedExprs arguments, Loc loc);

// Reports recursion and missing bodies among what `root` reaches. `check_body` is called on each
// function first.
void check_calls(Context& context, Function& root,
                 const std::function<void(Function&)>& check_body);

}  // namespace shale::hlsl
