#pragma once

#include "bridge/vulkan/device.h"
#include "exec/executor.h"

// Runs a compute shader with a fixed set of resources, on a device or on the executor.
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

// Selects lavapipe, for this process and its children, unless VK_ICD_FILENAMES names another
// driver.
void choose_driver();
device::Device& device();
// Whether the driver is recent enough to run divergent subgroup operations as specified.
bool driver_reconverges();

// These return the result buffer. They throw std::runtime_error on any failure, which includes a
// report from the executor. The executor's waves are as wide as the device's unless `lanes` is
// given.
Words run_on_device(const Words& module, const Dispatch& dispatch);
Words run_on_executor(const Words& module, const Dispatch& dispatch, u32 lanes = 0);
Words run_on_executor(exec::Stage stage, const Dispatch& dispatch, u32 lanes = 0);

}  // namespace shale::test
