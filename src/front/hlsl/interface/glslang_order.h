#pragma once

#include <vector>

#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {

// Puts resources in the order in which glslang gives out free bindings: those that the lowered code
// uses, each counter right after its buffer, and then the rest, which glslang does not number.
void sort_as_glslang_does(const ir::Module& module, std::vector<Resource*>& resources);

}  // namespace shale::hlsl
