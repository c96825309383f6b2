// Wraps an HLSL entry function in one that has no parameters and no result, as the IR requires:
//
//   float4 main(float2 uv : UV) : SV_Target     ->     void main() { out.SV_Target = main(in.UV); }
#pragma once

#include <vector>

#include "front/hlsl/interface/find_entries.h"
#include "front/hlsl/interface/mesh_outputs.h"

namespace shale::hlsl {

struct WrappedEntry {
  const tree::Function* wrapper = nullptr;
  std::vector<MeshOutput> mesh_outputs;  // to be redirected once the wrapper is lowered
};

// Makes the wrapper, and adds an entry point called `name` to the module and to its interface. The
// wrappers must be the first functions that are lowered, in the order in which they were made.
// `initializer` initializes the statics, and is null if none needs it.
WrappedEntry wrap_entry(Lowering& lowering, const Entry& entry, std::string_view name,
                        tree::Function* initializer);

}  // namespace shale::hlsl
