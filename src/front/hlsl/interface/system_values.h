// Which SV_ semantics and vk::builtin names a stage may use, and with what type.
#pragma once

#include <span>
#include <string_view>

#include "front/hlsl/check/types.h"
#include "ir/interface.h"

namespace shale::hlsl {

struct SystemValueRow {
  std::string_view name;  // in lower case for a semantic
  ir::SystemValue value;
  Base base;
  u8 size;              // the most scalars that it may have; 0 for any number
  u16 inputs, outputs;  // the stages in which it is a system value
  // The stages that may only pass it on, as an ordinary value.
  u16 plain_inputs = 0, plain_outputs = 0;
};

std::span<const SystemValueRow> system_value_semantics();
// The names that vk::builtin takes.
std::span<const SystemValueRow> vk_builtin_names();

}  // namespace shale::hlsl
