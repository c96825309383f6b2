#pragma once

#include "front/hlsl/check/context.h"

namespace shale::hlsl {

// An `out` or `inout` argument is a copy, unless it is memory that something else can see during
// the call: groupshared memory, a buffer, a payload or a mesh shader's output. Copying that back
// would undo the writes of other threads, and would not happen if the shader ends inside the call.
//
// This makes such arguments addresses, through any depth of calls. It runs once all calls are made.
void pass_shared_memory_by_reference(Context& context);

}  // namespace shale::hlsl
