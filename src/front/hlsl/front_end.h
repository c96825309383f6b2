#pragma once

#include "front/hlsl/parse/dialect.h"
#include "ir/module.h"

namespace shale::hlsl {

// Checks a preprocessed shader and, if there is no error, lowers it into `module`.
// The module's names point into `names` and the source text.
void translate(const pp::Output& source, const Options& options, Interner& names,
               Diagnostics& diagnostics, ir::Module& module);

}  // namespace shale::hlsl
