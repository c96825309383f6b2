// The exception by which the SPIR-V writer refuses a module.
#pragma once

#include <string>

#include "source/diagnostic_ids.h"
#include "source/source_manager.h"

namespace shale::spirv {

struct WriteError {
  std::string message;
  DiagnosticId id = DiagnosticId::Target;
  u32 needed_minor = 0;  // if not 0, the module could be written as SPIR-V 1.x
  Loc loc = Loc::None;
};

}  // namespace shale::spirv
