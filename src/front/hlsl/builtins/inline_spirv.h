#pragma once

#include "front/hlsl/check/context.h"

// The vk::ext_ attributes, and the types that are given as SPIR-V.
namespace shale::hlsl {

ir::TypeId raw_type(Context& context, u32 opcode, TypeList operands, Loc loc);
// A vk::ext_type, from the arguments of the call that defines it. One that is a type has no node.
const Type* defined_type(Context& context, const ObjectInfo& object, const Function& definer,
                         TypedExprs arguments);
// Those of ext_decorate, ext_decorate_id and ext_decorate_string.
void add_raw_decorations(Context& context, const Declared& declared,
                         std::vector<ir::Decoration>& to);
// For the fields of a struct that is complete.
void decorate_members(Context& context, const Record& record);
// Those of ext_capability and ext_extension.
void add_raw_requirements(Context& context, const Attribute* attributes);
// The same for a declaration and the fields of its type, but only if the current function is
// reached.
void note_raw_requirements(Context& context, const Declared& declared);
// That the module holds inline SPIR-V if the current function is reached.
void note_inline_spirv(Context& context);
// Once `check_calls` has marked the functions that are reached, and before they are lowered.
void add_reached_requirements(Context& context);
ir::ExecutionMode raw_mode(Context& context, TypedExprs arguments, bool takes_ids, Loc loc);
// Of a function with ext_instruction. The arguments have the parameters' types.
TypedExpr call_instruction(Context& context, const Function& function, TypedExprs arguments,
                           Loc loc);
// For the other functions that need no body. The node is null if this is none of them.
TypedExpr call_without_body(Context& context, const Function& function, Loc loc);

}  // namespace shale::hlsl
