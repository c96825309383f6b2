#pragma once

#include <map>
#include <vector>

#include "base/integers.h"

namespace shale::test {

using Words = std::vector<u32>;

// One workgroup of a compute shader. In set 0 it finds:
//   0  a storage buffer that holds `input`        1  a zeroed storage buffer, the result
//   2  a uniform buffer that holds `input`        3  a sampled 4x4 r32f image, nearest and
//   repeating
// Texel (x, y) of the image is x + 10y. The push constants are the start of `input`, and the last
// two words of binding 0's 4096 are its own device address.
struct Dispatch {
  Words input;
  size_t output_size = 0;
  std::map<u32, u32> specializations = {};
};

// Runs on lavapipe, or on the driver that VK_ICD_FILENAMES names. Throws std::runtime_error.
Words run_compute(const Words& module, const Dispatch& dispatch);

// Whether the driver is recent enough to run divergent subgroup operations as specified.
bool driver_reconverges();

}  // namespace shale::test
