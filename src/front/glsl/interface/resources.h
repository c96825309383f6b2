// The variables that the application binds: blocks, samplers, images and the like.
#pragma once

#include <vector>

#include "front/glsl/interface/linker.h"

namespace shale::glsl {

// Lists the resources in the order of their declarations, and checks them against earlier stages.
// The block of loose uniforms counts as declared where its first member is.
std::vector<CheckedResource> list_resources(const TypeTable& types, const ShaderInterface& shader,
                                            Linker& linker);

// Describes the resources in `module.interface`, with the set and binding that the source states.
void record_resources(const CheckedShader& shader, const lower::Result& lowered,
                      ir::Module& module);

}  // namespace shale::glsl
