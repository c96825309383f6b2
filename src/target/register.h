// An HLSL register, which is how Direct3D binds a resource.
#pragma once

#include <optional>

#include "base/integers.h"

namespace shale::target {

// As in `register(t3, space1)`.
struct Register {
  char letter = 0;  // b, t, s, u or c; 0 if only the space is given
  u32 number = 0;
  std::optional<u32> space;
};

}  // namespace shale::target
