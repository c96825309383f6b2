#pragma once

#include "ir/module.h"

// Removes names, unused declarations and non-semantic information from a module.
namespace shale::driver {

// What is to be left out of a module, though its input had it.
struct Stripping {
  bool names = false;
  bool unused_bindings = false;
  bool unused_inputs = false;
  bool unused_constants = false;  // specialization constants
  // Keep each declaration that the input's code refers to, even if that code is optimized away.
  bool spares_referenced = false;
  bool spares_interface = false;  // keep whatever an entry point lists
  bool non_semantic = false;      // debugPrintf, and the decorations for reflection
};

// Removes the non-semantic information, and lets the writer drop the unused declarations. The
// writer itself leaves out the names.
void strip(ir::Module& module, const Stripping& stripping);

}  // namespace shale::driver
