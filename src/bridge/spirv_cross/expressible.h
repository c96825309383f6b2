// Lists what SPIRV-Cross 1.3.239 is known to write correctly for each target. It silently drops or
// mistranslates many other features, so whatever is not listed is refused.
#pragma once

#include "bridge/spirv_cross/cross.h"
#include "bridge/spirv_cross/module_index.h"

namespace shale::cross {

bool can_express(Target target, Op op);
// Always true for a kind of operand that has no list. For a bit mask, pass one bit at a time.
bool can_express(Target target, spv::OperandKind kind, u32 value);
bool can_express_extension(Target target, std::string_view name);
bool can_express_instruction_set(Target target, std::string_view name);

// In refusals.cpp. Throws Refusal, which names the first thing that the target cannot express.
void check_expressible(const ModuleIndex& module, Target target);

}  // namespace shale::cross
