#pragma once

#include <span>
#include <string_view>

#include "ops/ops.h"
#include "target/target.h"

// The GPU cores that the cost model knows.
namespace shale::cost {

// A family of cores shares one instruction set. The order matches the recipes in operations.def.
enum class Family : u8 { Midgard, Bifrost, Valhall, Rdna };

// How the instruction counts of Valhall's FMA, CVT and SFU pipes combine into cycles: the pipes
// issue independently, share one issue slot, or share it with FMA at double rate.
enum class Issue : u8 { Apart, Shared, SharedWithTwoFma };

struct Architecture {
  Family family;
  bool has_vectors = false;  // instructions are 128 bits wide, and there is no fused multiply-add
  bool narrows_relaxed = false;  // mediump is computed in 16 bits
  bool hoists_uniforms = false;  // code that depends only on uniforms runs once per draw
  // A vertex shader is split into two programs, one for the position and one for the other outputs.
  bool splits_vertices = false;
  bool fuses_compares = false;   // a comparison merges into a select or a logical operation
  bool has_scalar_unit = false;  // a scalar unit computes wave-uniform values and booleans
  u32 register_bytes = 4;
  u32 most_registers = 0;
  u32 uniform_registers = 0;  // 0 for no limit
  // The limits of the driver's passes; see gpu_driver.h.
  u32 unrolled_trips = 0, unrolled_scalars = 0, selected_array_bytes = 0;
};

// Mali's compilers for Vulkan and OpenGL ES reserve different numbers of registers.
using target::Api;

// Corrections from scripts/calibrate.py.
struct Fit {
  double scale = 1, offset = 0;  // of arithmetic cycles, or for RDNA of instructions
  u32 reserved_registers = 0, least_registers = 0;
};

struct Core {
  bool is(Family family) const { return architecture.family == family; }
  Fit fit(spv::ExecutionModel stage, Api api) const;
  bool is_checked() const { return fitted_as == name; }
  // Gives the bytes that `registers` hold, less the registers that the driver reserves.
  u32 bytes_for_values(u32 registers, spv::ExecutionModel stage, Api api) const {
    return (registers - fit(stage, api).reserved_registers) * architecture.register_bytes;
  }
  // Gives how many threads fit at once with `registers` each, as a percentage of the maximum.
  double occupancy(u32 registers) const;

  std::string_view name, generation;
  const Architecture& architecture;
  std::string_view fitted_as;
  double instructions_per_cycle;
  double sample_cycles, varying_cycles;  // for a 2D sample, and for a 32-bit component
  u32 output_stores = 1;                 // for each varying that a vertex shader writes
  Issue issue = Issue::Apart;
  u32 register_file = 0;  // registers per lane, which all resident threads share
  u32 register_step = 0;  // registers are allocated in multiples of this
  u32 most_waves = 0;
};

std::span<const Core> cores();
// Finds a core by name, ignoring case and an optional "Mali-". Gives null if there is none.
const Core* find_core(std::string_view name);

}  // namespace shale::cost
