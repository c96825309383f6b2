// Gives the inputs and outputs of an entry point their locations and other decorations.
#pragma once

#include "ir/interface.h"
#include "ir/module.h"
#include "source/diagnostics.h"
#include "target/vulkan.h"

namespace shale::legalize::vulkan {

// One entry point, with what the source says about it.
struct EntryToLegalize {
  // `mask` is a set of `stages`.
  bool is_in(u16 mask) const { return (stages::of(stage) & mask) != 0; }

  ir::Module& module;
  const target::VulkanSettings& settings;
  ir::EntryPoint& point;
  ir::EntryInterface& interface;
  Stage stage;
};

// SV_Target is a system value in HLSL, but an output with a location in Vulkan.
inline bool becomes_built_in(const ir::StageVariable& variable) {
  return variable.system_value != ir::SystemValue::None &&
         variable.system_value != ir::SystemValue::Target;
}

// Numbers the locations as DXC does. The system values must be built-ins already.
void decorate_stage_variables(const EntryToLegalize& entry, Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
