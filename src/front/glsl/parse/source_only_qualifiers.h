#pragma once

#include <map>
#include <string>

#include "front/common/pp/preprocess.h"

namespace shale::glsl {

// Counts the qualifiers that an OpenGL driver acts on but the IR does not hold, such as `lowp vec4`
// or `num_views = 2`. Two shaders that differ in these may run differently although their IR is the
// same.
std::map<std::string, u32> count_source_only_qualifiers(const pp::Output& source,
                                                        const Interner& names);

}  // namespace shale::glsl
