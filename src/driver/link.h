#pragma once

#include <map>
#include <string>

#include "ir/module.h"
#include "source/diagnostics.h"

namespace shale::driver {

// One component of a location.
struct LinkedComponent {
  std::string name;
  Scalar scalar = Scalar::None;
  bool is_per_patch = false;
};

// What a stage reads of the one before it.
struct StageInputs {
  std::string path;
  std::map<u32, LinkedComponent> read;  // by location * 4 + component
};

// Reports what `next` reads and the module does not give it, and takes away the outputs that it
// does not read.
void link_outputs(ir::Module& module, const StageInputs& next, Diagnostics& diagnostics);

// Lists the inputs that the code reads, and takes the others off the interface.
std::map<u32, LinkedComponent> link_inputs(ir::Module& module);

}  // namespace shale::driver
