#pragma once

#include "front/hlsl/check/checked_shader.h"
#include "front/lower/lower.h"

namespace shale::hlsl {

// An `out` or `inout` argument is normally copied in and out. That is wrong for memory that others
// can see during the call: groupshared memory, a buffer, a payload, or a mesh shader's output.
// Copying it back would undo the writes of other threads, and would not happen at all if the shader
// ended inside of the call.
//
// This adds such arguments to `by_reference`, and follows them through any depth of calls:
//
//   void add(inout uint x) { ++x; }
//   void twice(inout uint y) { add(y); add(y); }  // 2. so `y` is passed on by address too
//   ... twice(shared_count); ...                  // 1. a groupshared variable
//
// `entry_calls` are the wrappers' calls to the entry points. They are made during lowering, so they
// are not in `shader`.
void pass_shared_memory_by_reference(const CheckedShader& shader, const ir::Module& module,
                                     List<const tree::Expr*> entry_calls,
                                     lower::ByReference& by_reference);

}  // namespace shale::hlsl
