#pragma once

#include <string>

#include "source/source_manager.h"

namespace shale::spirv {

// Thrown for a module that the target cannot express.
struct WriteError {
  std::string message;
  u32 needed_minor = 0;  // the SPIR-V 1.x that can, if there is one
  Loc loc = Loc::None;
};

}  // namespace shale::spirv
