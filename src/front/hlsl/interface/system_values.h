#pragma once

#include "front/hlsl/check/types.h"

namespace shale::hlsl {

// What an SV_ semantic or a vk::builtin means where.
struct SystemValue {
  std::string_view name;  // a semantic's is in lower case
  spv::BuiltIn built_in;
  Base base;
  u8 size;                                  // 0 for as many as the shader declares
  u16 inputs, outputs;                      // the stages where it is the built-in
  u16 plain_inputs = 0, plain_outputs = 0;  // and those where it is a variable like any other
  bool is_array = false;
};

// A name may have several, for different stages.
std::span<const SystemValue> system_values();
// Those that only vk::builtin can name.
std::span<const SystemValue> vulkan_built_ins();

}  // namespace shale::hlsl
