// Checks declarations such as `layout(triangles) in;`, and derives array sizes and execution modes
// from them.
#pragma once

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

void declare_stage_layout(TypeTable& types, ShaderInterface& shader, const Qualifiers& qualifiers);
// Records the xfb_stride in `layout`, if any, and checks it against earlier ones for the buffer.
void declare_xfb_stride(const Environment& env, ShaderInterface& shader, const LayoutSet& layout,
                        u32 buffer);

// Whether a variable with these qualifiers is an array with an element for each vertex or
// primitive.
bool is_per_vertex(const Environment& env, const Qualifiers& qualifiers);
// Gives a per-vertex array its size, or checks the size that it has. Does nothing until the stage's
// layout is known.
void size_per_vertex_array(TypeTable& types, const ShaderInterface& shader, Variable& variable);

// Whether the variable, or a member of it, has `layout(passthrough)`.
bool is_passed_through(const TypeTable& types, const Variable& variable);

// The value of gl_WorkGroupSize. After the first call, declaring the size is an error.
ir::Value workgroup_size(TypeTable& types, ShaderInterface& shader);

// Checks that the layout is complete, and gives the entry point its modes.
void finish_stage(TypeTable& types, const SymbolTable& symbols, ShaderInterface& shader,
                  ir::EntryPoint& entry);

}  // namespace shale::glsl
