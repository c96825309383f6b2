#pragma once

#include "front/hlsl/check/context.h"

// In HLSL a mesh shader's `vertices`, `indices` and `primitives` are arrays, often of structs. In
// SPIR-V each field is an array of its own. The shader is lowered with a placeholder variable of
// HLSL's type for each, and its stores are then redirected to the real variables.
namespace shale::hlsl {

struct MeshOutput {
  Value placeholder;
  const StageTree* tree;
};

// Inlines the calls that take a placeholder into `function`, and redirects the stores.
void redirect_mesh_outputs(Context& context, ir::Function& function,
                           std::span<const MeshOutput> outputs);

}  // namespace shale::hlsl
