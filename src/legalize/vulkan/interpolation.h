#pragma once

#include "ir/builder.h"
#include "source/diagnostics.h"

// The EvaluateAttribute functions take a value, and SPIR-V's instructions take an input variable.
// Where the argument does not name the input, it is put in a local variable, whose value is
// followed back to the inputs once calls are inlined.
namespace shale::legalize::vulkan {

bool interpolates_local(const ir::Module& module, const ir::Function& function,
                        const ir::Inst& inst);
// Tells whether it changed any code. A value that is not an input is a fatal error.
bool resolve_interpolations(ir::Module& module, Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
