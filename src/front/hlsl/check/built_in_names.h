#pragma once

#include <string_view>

#include "front/hlsl/check/symbol_table.h"

// The types, constants and intrinsics that every shader can use without declaring them. Each is
// made when it is first looked up, so a compile pays only for the names that it uses.
namespace shale::hlsl {

// Declares `name` in `in`, which is the scope of the built-ins or the namespace vk. Gives null if
// it is not a built-in name there.
Symbol* declare_built_in(ExprFactory& exprs, SymbolTable& symbols, Scope* in, Name name);
// Gives the built-in type, such as "RayDesc", even if the shader hides that name.
const Type* type_named(SymbolTable& symbols, std::string_view built_in);
// Gives the table entry of a built-in object, such as "RWStructuredBuffer". `name` must exist.
const ObjectInfo& object_named(std::string_view name);
// Instantiates a built-in template, such as `Texture2D<float>`, and fills in its defaults.
const Type* object_type(ExprFactory& exprs, const ObjectInfo& object, TypeList arguments, Loc loc);

}  // namespace shale::hlsl
