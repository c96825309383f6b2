// The ids that the SPIR-V writer gave to the types and globals of an IR module.
#pragma once

#include <vector>

#include "base/integers.h"

namespace shale::spirv {

// The writer fills this in on request. Reflection uses it to describe exactly what was written.
struct WrittenIds {
  struct Type {
    u32 type;    // an ir::TypeId
    u32 layout;  // an ir::LayoutId; 0 where the layout does not change the SPIR-V type
    u32 id;
  };

  std::vector<u32> globals;  // by the index of an IR global; 0 if it was not written
  std::vector<Type> types;
};

}  // namespace shale::spirv
