// Links neighbouring stages of a pipeline by location: checks that the outputs of one fit the
// inputs of the next, and removes the outputs that are not read.
#pragma once

#include <map>
#include <string>

#include "ir/module.h"
#include "source/diagnostics.h"

namespace shale::driver {

// What occupies one 32-bit component of a location.
struct LinkedComponent {
  std::string name;
  Scalar scalar = Scalar::None;
  bool is_per_patch = false;
};

// The inputs that a stage reads.
struct StageInputs {
  std::string path;
  std::map<u32, LinkedComponent> read;  // by location * 4 + component
};

// Reports each input of `next` that the module does not write, or writes with another type. Then
// removes the outputs that `next` does not read.
void link_outputs(ir::Module& module, const StageInputs& next, Diagnostics& diagnostics);

// Returns the components of the inputs that the code reads, by location * 4 + component, and
// removes the other inputs from the entry point's interface.
std::map<u32, LinkedComponent> link_inputs(ir::Module& module);

}  // namespace shale::driver
