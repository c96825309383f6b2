// Names the values of SPIR-V's enumerations in messages.
#pragma once

#include <string>

#include "ops/ops.h"

namespace shale {

// The enumerant's name in the SPIR-V specification, or its number if the grammar lacks it.
inline std::string enumerant_name(spv::OperandKind kind, u32 value) {
  const GrammarEntry* entry = find_enumerant(kind, value);
  return entry != nullptr ? std::string(entry->name()) : std::to_string(value);
}

}  // namespace shale
