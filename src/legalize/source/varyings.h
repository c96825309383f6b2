// Keeps the inputs and outputs of neighbouring stages matched in targets that do not match them by
// location alone.
#pragma once

#include "legalize/source/settings.h"
#include "opt/context.h"

namespace shale::legalize::source {

// Names varyings for GLSL before 410 and ES before 310, where stages match by name. It fails if an
// output needs a name that an input or a uniform must keep.
void match_varyings_by_name(const opt::Context& context, const Settings& settings);

// Direct3D also matches varyings by their order, so an unused one must stay to hold its place.
void keep_unused_varyings(ir::Module& module, const Settings& settings);

}  // namespace shale::legalize::source
