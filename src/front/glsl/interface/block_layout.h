#pragma once

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"

namespace shale::glsl {

// The block's layout qualifiers, with the packing and matrix order that are current.
const LayoutSet* with_block_defaults(const Environment& env, const ShaderInterface& shader,
                                     const Qualifiers& block);

// The offsets of a block whose qualifiers have been through with_block_defaults.
ir::Layout lay_out_block(TypeTable& types, const Qualifiers& block, TypeId type, Loc loc);

}  // namespace shale::glsl
