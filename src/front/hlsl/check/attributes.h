#pragma once

#include <string>
#include <string_view>

#include "front/hlsl/check/expr_factory.h"

// Which attributes exist, and how a typedef passes its attributes on.
namespace shale::hlsl {

// Gives a permanent copy of the lower-case `name`, or an empty view if the attribute is to be
// skipped. An attribute that DXC does not know either is skipped with a warning.
std::string_view recognize_attribute(Reporter& reporter, const std::string& name, Loc loc);
// Gives a list of the new attribute, followed by `others`.
const Attribute* add_attribute(ExprFactory& exprs, std::string_view name, Loc loc,
                               TypedExprs arguments, const Attribute* others);

// Gives the attributes of a typedef, plus stand-ins for the modifiers that its type cannot record.
const Attribute* attributes_of_alias(Arena& arena, const Declared& alias);
// Gives the modifiers that a result of `attributes_of_alias` stands for.
u32 modifiers_of_alias(const Attribute* of_alias);
// Applies a result of `attributes_of_alias` to a declaration that uses the typedef.
void inherit_from_alias(Arena& arena, const Attribute* of_alias, Declared& declared);

}  // namespace shale::hlsl
