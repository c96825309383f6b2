// Turns HLSL's registers and spaces into Vulkan's bindings and sets.
#pragma once

#include <optional>

#include "ir/module.h"
#include "source/diagnostics.h"
#include "target/vulkan.h"

namespace shale::legalize::vulkan {

// Decorates every resource and counter of the module's interface, used or not. A setting that names
// a stage applies only if that stage is `stage`. A module with several entry points has no `stage`.
void assign_register_bindings(ir::Module& module, const target::VulkanSettings& settings,
                              std::optional<Stage> stage, Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
