#pragma once

#include <functional>
#include <vector>

#include "front/hlsl/check/current_function.h"
#include "front/hlsl/check/expr_factory.h"
#include "front/hlsl/interface/shader_interface.h"

// DXC's inline SPIR-V: the vk::ext_ attributes, and types that are spelt as SPIR-V instructions.
// "Raw" means that shale passes a thing through without knowing what it does.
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
// Puts such decorations on the IR members of a struct that is complete.
void decorate_members(ExprFactory& exprs, const Record& record);

// Adds what vk::ext_capability and vk::ext_extension ask for to the module.
void add_raw_requirements(ExprFactory& exprs, const Attribute* attributes);
// Records those of a declaration, and of the fields of its type, for add_reached_requirements. They
// count only if an entry point reaches the current function.
void note_raw_requirements(const CurrentFunction& function, ShaderInterface& interface,
                           const Declared& declared);
// Records that the module holds inline SPIR-V if an entry point reaches the current function.
void note_inline_spirv(const CurrentFunction& function, ShaderInterface& interface);
// Adds the recorded requirements of the reached functions to the module. Call it before lowering.
void add_reached_requirements(ExprFactory& exprs, const ShaderInterface& interface,
                              const std::function<bool(const Function&)>& is_reached);

// An execution mode from its number and its operands, which are ids or else literals.
ir::ExecutionMode raw_mode(ExprFactory& exprs, TypedExprs arguments, bool takes_ids, Loc loc);
// A call of `callee`, which has vk::ext_instruction. The arguments are already converted to the
// types of its parameters.
TypedExpr call_instruction(ExprFactory& exprs, const CurrentFunction& function,
                           ShaderInterface& interface, const Function& callee, TypedExprs arguments,
                           Loc loc);
// A call of one of the other functions that need no body. The result has no node if `callee` is not
// one of them.
TypedExpr call_without_body(ExprFactory& exprs, const CurrentFunction& function,
                            ShaderInterface& interface, const Function& callee, Loc loc);

}  // namespace shale::hlsl
