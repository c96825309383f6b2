#pragma once

#include <string>
#include <string_view>

#include "front/hlsl/check/expr_factory.h"

// Which attributes exist, and how a typedef passes its attributes on.
namespace shale::hlsl {

// Gives a lasting copy of `name`, which is in lower case, or nothing if the attribute is to be
// skipped. An attribute that DXC does not have either gets a warning.
std::string_view recognize_attribute(Reporter& reporter, const std::string& name, Loc loc);
// Gives a list of the new attribute, followed by `others`.
const Attribute* add_attribute(ExprFactory& exprs, std::string_view name, Loc loc,
                               TypedExprs arguments, const Attribute* others);

// Gives what a typedef must remember of its declaration besides the type.
const Attribute* attributes_of_alias(Arena& arena, const Declared& alias);
// Gives the modifiers that such a list stands for.
u32 modifiers_of_alias(const Attribute* of_alias);
// Applies such a list to a declaration that names the typedef.
void inherit_from_alias(Arena& arena, const Attribute* of_alias, Declared& declared);

}  // namespace shale::hlsl
