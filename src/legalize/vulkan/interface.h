// Maps the interface that an HLSL shader states (ir/interface.h) to Vulkan's.
#pragma once

#include "ir/module.h"
#include "source/diagnostics.h"
#include "target/vulkan.h"

namespace shale::legalize::vulkan {

// Lays out the buffers, turns system values into built-ins, and assigns locations, sets and
// bindings. Runs once, right after lowering. An error stops the compile.
void assign_interface(ir::Module& module, const target::VulkanSettings& settings,
                      Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
