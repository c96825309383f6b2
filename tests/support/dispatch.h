#pragma once

#include "bridge/vulkan/device.h"
#include "exec/executor.h"

namespace shale::test {

using Words = std::vector<u32>;

// One workgroup of a compute shader. In set 0 it finds:
//   0  a storage buffer that holds `input`        1  a zeroed storage buffer, the result
//   2  a uniform buffer that holds `input`        3  a 4x4 r32f texture, nearest and repeating
// Texel (x, y) of the texture is x + 10y. The push constants are the start of `input`, and the last
// two words of the 4096 in bindings 0 and 2 are the address of binding 0.
struct Dispatch {
  Words input;
  size_t output_size = 0;
  jobs::Specializations specializations = {};
};

// Lavapipe, unless VK_ICD_FILENAMES names another driver; also for the programs that a test starts.
void choose_driver();
device::Device& device();
// Whether it is recent enough to run divergent subgroup operations as specified.
bool driver_reconverges();

// These throw std::runtime_error, also for what the executor reports. Its waves are as wide
// as the device's unless `lanes` is given.
Words run_on_device(const Words& module, const Dispatch& dispatch);
Words run_on_executor(const Words& module, const Dispatch& dispatch, u32 lanes = 0);
Words run_on_executor(exec::Stage stage, const Dispatch& dispatch, u32 lanes = 0);

}  // namespace shale::test
