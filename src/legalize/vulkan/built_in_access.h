// Rewrites the loads and stores of a system value for the built-in that replaces it.
//
// A built-in has a fixed type, while HLSL lets the shader choose one. Both types are treated as a
// flat list of scalars. So `int2 id : SV_DispatchThreadID` is read as the first two components of a
// uint3, and `float2 d : SV_ClipDistance1` is written to two elements of the array of all clip
// distances.
#pragma once

#include "base/hash.h"
#include "ir/module.h"

namespace shale::legalize::vulkan {

struct BuiltInAccess {
  // How the value differs between Direct3D and Vulkan.
  enum class Change : u8 { None, NegateY, InvertW, SubtractBase };

  ir::Value built_in;
  bool is_arrayed = false;  // both variables have an element for each vertex or primitive
  u32 offset = 0;           // of the system value's first scalar among those of the built-in
  Change change = Change::None;
  ir::Value base = {};      // the variable that SubtractBase reads
  bool is_precise = false;  // applies to the arithmetic of the change
};

// Keyed by the `bits()` of the system value's variable.
using BuiltInAccesses = FlatMap<BuiltInAccess>;

// Rewrites the accesses in `function`. Each load must read a whole system value, or one whole
// vertex of it. A store may write any part.
void redirect_to_built_ins(ir::Module& module, ir::Function& function,
                           const BuiltInAccesses& accesses);

}  // namespace shale::legalize::vulkan
