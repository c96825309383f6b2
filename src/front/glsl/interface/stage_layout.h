#pragma once

#include "front/glsl/check/context.h"

// Declarations such as `layout(triangles) in;`, and what follows from them.
namespace shale::glsl {

void declare_stage_layout(Context& context, const Qualifiers& qualifiers);
// Records a buffer's xfb_stride, wherever it was given.
void declare_xfb_stride(Context& context, const LayoutSet& layout, u32 buffer);

// Whether such a variable is an array with an element for each vertex or primitive.
bool is_per_vertex(const Context& context, const Qualifiers& qualifiers);
// Gives such an array its size, or checks the one that it has, if the stage's layout is known.
void size_per_vertex_array(Context& context, Variable& variable);

// Whether it, or a member of it, has the layout `passthrough`.
bool is_passed_through(const Context& context, const Variable& variable);

ir::Value workgroup_size(Context& context);

// Checks that the layout is complete, and gives the entry point its modes.
void finish_stage(Context& context, ir::EntryPoint& entry);

}  // namespace shale::glsl
