#pragma once

#include "cost/gpu_driver.h"
#include "driver/pass_list.h"

// The cost model's pipeline.
namespace shale::driver {

// Does to `context.module` what a GPU's driver would do before it selects instructions. The module
// must have been through the optimized pipeline for SPIR-V. Throws ir::FunctionTooLarge.
void run_gpu_driver_pipeline(const opt::Context& context, const cost::GpuDriver& gpu_driver,
                             const PassObserver& observer);

}  // namespace shale::driver
