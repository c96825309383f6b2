#pragma once

#include "front/hlsl/context.h"

// The vk::ext_ attributes, and the types that are given as SPIR-V.
namespace shale::hlsl {

ir::TypeId raw_type(Context& context, u32 opcode, TypeList operands, Loc loc);
// Those of ext_decorate, ext_decorate_id and ext_decorate_string.
void add_raw_decorations(Context& context, const Declared& declared,
                         std::vector<ir::Decoration>& to);
// Those of ext_capability and ext_extension.
void add_raw_requirements(Context& context, const Attribute* attributes);
ir::ExecutionMode raw_mode(Context& context, Terms arguments, bool takes_ids, Loc loc);
// Of a function with ext_instruction. The arguments have the parameters' types.
Term call_instruction(Context& context, const Function& function, Terms arguments, Loc loc);

}  // namespace shale::hlsl
