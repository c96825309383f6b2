// Prints a reflection as the JSON of `shale reflect`, which docs/reflection.md describes.
#pragma once

#include <string>

#include "reflect/reflection.h"

namespace shale::reflect {

// Lists every entry point, but only the variables of `entry`. Throws CannotDescribe for a workgroup
// size that is computed from specialization constants, which the format cannot express.
std::string to_json(const Reflection& reflection, const EntryPoint& entry);

}  // namespace shale::reflect
