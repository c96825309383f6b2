// Turns HLSL's system values into Vulkan's built-in variables.
#pragma once

#include "base/hash.h"
#include "legalize/vulkan/stage_variables.h"

namespace shale::legalize::vulkan {

// By built-in and pointer type. An entry point may list each built-in only once.
using BuiltInVariables = FlatMap<ir::Value>;

// The built-ins that intrinsics and inline SPIR-V have declared.
BuiltInVariables find_built_in_variables(const ir::Module& module);

// Makes each system value's variable the built-in if it has the right type. Otherwise it declares
// the built-in, or takes it from `existing`, and redirects the accesses.
void replace_system_values(const EntryToLegalize& entry, const BuiltInVariables& existing,
                           Diagnostics& diagnostics);

// Adds Flat and Volatile where Vulkan requires them of a built-in that the entry point reads.
void qualify_built_in_inputs(ir::Module& module, const ir::EntryPoint& entry, Stage stage);

}  // namespace shale::legalize::vulkan
