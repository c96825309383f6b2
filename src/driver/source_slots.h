#pragma once

#include "driver/compile.h"

namespace shale::driver {

// Gives each resource a slot of its own in the target's binding model, by changing its Binding and
// DescriptorSet. `form` is there for GLSL.
void assign_source_slots(const opt::Context& context, const Request& options,
                         const std::optional<GlslForm>& form);

}  // namespace shale::driver
