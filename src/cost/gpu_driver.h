#pragma once

#include "cost/core.h"
#include "opt/context.h"

// Passes that do what a GPU's driver does to a shader before it selects instructions. Each returns
// whether it changed the function.
namespace shale::cost {

struct GpuDriver {
  const Architecture& architecture;
  // The declaration of a local array that `select_elements` rewrites even if the driver would not.
  // Advice uses this to estimate the gain.
  Loc selected_array = Loc::None;
};

// Keeps the outputs of a vertex or fragment entry point in local variables, and writes each once,
// as the function returns.
bool hold_outputs_in_variables(const opt::Context& context, ir::Function& function);

// Unrolls the loops that shale's optimizer would, and also the innermost loops that are within the
// driver's limits.
bool unroll_as_driver(const opt::Context& context, ir::Function& function, const GpuDriver& driver);

// Replaces a varying index into a small local array by a comparison with each possible value, so
// that the array can be promoted to registers.
bool select_elements(const opt::Context& context, ir::Function& function, const GpuDriver& driver);

}  // namespace shale::cost
