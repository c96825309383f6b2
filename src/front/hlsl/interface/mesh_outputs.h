// In HLSL a mesh shader's `vertices`, `indices` and `primitives` are arrays, often of structs. In
// the IR each field is an array of its own. The shader is lowered with a placeholder variable of
// HLSL's type for each parameter, and the stores to it are then redirected:
//
//   vertices[i].uv = x;     ->     out.UV[i] = x;
#pragma once

#include <span>

#include "front/hlsl/interface/lowering.h"

namespace shale::hlsl {

struct MeshOutput {
  Value placeholder;
  const StageTree* tree;
};

// Inlines the calls that take a placeholder into `function`, and redirects the stores. Fails if the
// shader reads an output.
void redirect_mesh_outputs(Lowering& lowering, ir::Function& function,
                           std::span<const MeshOutput> outputs);

}  // namespace shale::hlsl
