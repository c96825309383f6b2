#pragma once

#include "ir/module.h"

namespace shale::driver {

// What is to be left out of a module, though its input had it.
struct Stripping {
  bool names = false;
  bool unused_bindings = false;
  bool unused_inputs = false;
  bool unused_constants = false;   // specialization constants
  bool spares_referenced = false;  // "unused" means in the input already, not after optimizing
  bool spares_interface = false;   // whatever an entry point lists stays
  bool non_semantic = false;       // debugPrintf, and the decorations for reflection
};

void strip(ir::Module& module, const Stripping& stripping);

}  // namespace shale::driver
