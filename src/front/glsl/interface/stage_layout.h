#pragma once

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"
#include "front/glsl/check/symbol_table.h"

// Declarations such as `layout(triangles) in;`, and what follows from them.
namespace shale::glsl {

void declare_stage_layout(TypeTable& types, ShaderInterface& shader, const Qualifiers& qualifiers);
// Records a buffer's xfb_stride, wherever it was given.
void declare_xfb_stride(const Environment& env, ShaderInterface& shader, const LayoutSet& layout,
                        u32 buffer);

// Whether such a variable is an array with an element for each vertex or primitive.
bool is_per_vertex(const Environment& env, const Qualifiers& qualifiers);
// Gives such an array its size, or checks the one that it has, if the stage's layout is known.
void size_per_vertex_array(TypeTable& types, const ShaderInterface& shader, Variable& variable);

// Whether it, or a member of it, has the layout `passthrough`.
bool is_passed_through(const TypeTable& types, const Variable& variable);

ir::Value workgroup_size(TypeTable& types, ShaderInterface& shader);

// Checks that the layout is complete, and gives the entry point its modes.
void finish_stage(TypeTable& types, const SymbolTable& symbols, ShaderInterface& shader,
                  ir::EntryPoint& entry);

}  // namespace shale::glsl
