#pragma once

#include <map>
#include <string>

#include "front/common/pp/preprocess.h"

namespace shale::glsl {

// What an OpenGL driver acts on and the IR does not hold, such as `lowp vec4` or `num_views = 2`,
// with how often each is written. Two shaders that differ in these may run differently.
std::map<std::string, u32> count_source_only_qualifiers(const pp::Output& source,
                                                        const Interner& names);

}  // namespace shale::glsl
