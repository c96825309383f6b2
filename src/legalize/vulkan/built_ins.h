// Turns HLSL's system values into Vulkan's built-in variables.
#pragma once

#include "base/hash.h"
#include "legalize/vulkan/stage_variables.h"

namespace shale::legalize::vulkan {

// Keyed by built-in and pointer type. An entry point may list each built-in only once.
using BuiltInVariables = FlatMap<ir::Value>;

// The built-ins that intrinsics and inline SPIR-V have declared.
BuiltInVariables find_built_in_variables(const ir::Module& module);

// Turns each system value's variable into the built-in, if it has the built-in's type. Otherwise
// declares the built-in, or takes it from `existing`, and redirects the accesses to it.
void replace_system_values(const EntryToLegalize& entry, const BuiltInVariables& existing,
                           Diagnostics& diagnostics);

// Adds Flat and Volatile to the entry point's built-in inputs, where Vulkan requires them.
void qualify_built_in_inputs(ir::Module& module, const ir::EntryPoint& entry, Stage stage);

}  // namespace shale::legalize::vulkan
