#pragma once

#include <functional>
#include <vector>

#include "front/hlsl/check/current_function.h"
#include "front/hlsl/check/expr_factory.h"
#include "front/hlsl/interface/shader_interface.h"

// DXC's inline SPIR-V: the vk::ext_ attributes, and types that are written as SPIR-V instructions.
// "Raw" marks an instruction, type or decoration that shale passes through without interpreting it.
namespace shale::hlsl {

// The type of a vk::SpirvType or a vk::SpirvOpaqueType. `operands` are its template arguments.
ir::TypeId raw_type(ExprFactory& exprs, u32 opcode, TypeList operands, Loc loc);
// A vk::ext_type, from the arguments of the call to `definer`, which has vk::ext_type_def. An
// argument that is a type has no node.
const Type* defined_type(ExprFactory& exprs, const ObjectInfo& object, const Function& definer,
                         TypedExprs arguments);

// Appends the decorations of vk::ext_decorate, vk::ext_decorate_id and vk::ext_decorate_string.
void add_raw_decorations(ExprFactory& exprs, const Declared& declared,
                         std::vector<ir::Decoration>& to);
// Applies the same three attributes of a complete struct's fields to its IR members.
void decorate_members(ExprFactory& exprs, const Record& record);

// Adds the capabilities of vk::ext_capability and the extensions of vk::ext_extension to the
// module.
void add_raw_requirements(ExprFactory& exprs, const Attribute* attributes);
// Records the capabilities and extensions of a declaration, and of the fields of its type, for
// add_reached_requirements. They count only if an entry point reaches the current function.
void note_raw_requirements(const CurrentFunction& function, ShaderInterface& interface,
                           const Declared& declared);
// Records that the module holds inline SPIR-V if an entry point reaches the current function.
void note_inline_spirv(const CurrentFunction& function, ShaderInterface& interface);
// Adds the recorded requirements of the reached functions to the module. Call it before lowering.
void add_reached_requirements(ExprFactory& exprs, const ShaderInterface& interface,
                              const std::function<bool(const Function&)>& is_reached);

// Makes an execution mode from its number and its operands. The operands are ids if `takes_ids`,
// and literals otherwise.
ir::ExecutionMode raw_mode(ExprFactory& exprs, TypedExprs arguments, bool takes_ids, Loc loc);
// A call of `callee`, which has vk::ext_instruction. The arguments are already converted to the
// types of its parameters.
TypedExpr call_instruction(ExprFactory& exprs, const CurrentFunction& function,
                           ShaderInterface& interface, const Function& callee, TypedExprs arguments,
                           Loc loc);
// Checks a call of a function that needs no body: one with vk::ext_type_def, or
// __builtin_spv_CooperativeMatrixLengthKHR. The result has no node for any other `callee`.
TypedExpr call_without_body(ExprFactory& exprs, const CurrentFunction& function,
                            ShaderInterface& interface, const Function& callee, Loc loc);

}  // namespace shale::hlsl
