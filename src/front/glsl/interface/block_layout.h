// Places the members of uniform, buffer and shared blocks.
#pragma once

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"

namespace shale::glsl {

// Gives the block's layout qualifiers, completed by the current default packing and matrix order.
const LayoutSet* with_block_defaults(const Environment& env, const ShaderInterface& shader,
                                     const Qualifiers& block);

// Computes the offsets of the members, and checks their explicit `offset` qualifiers. The layout of
// `block` must come from `with_block_defaults`.
ir::Layout lay_out_block(TypeTable& types, const Qualifiers& block, TypeId type, Loc loc);

}  // namespace shale::glsl
