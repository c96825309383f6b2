#pragma once

#include <optional>
#include <vector>

#include "base/integers.h"

namespace shale::bench {

// What Mesa's driver for AMD makes of a shader for navi21. It needs no GPU.
struct DriverFigures {
  double inverse_throughput = 0, registers = 0, pressure = 0, instructions = 0, seconds = 0;
};

// None for a stage other than vertex, fragment and compute, or one that the driver does not take.
std::optional<DriverFigures> compile_with_radv(const std::vector<u32>& module);

}  // namespace shale::bench
