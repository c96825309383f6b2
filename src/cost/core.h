#pragma once

#include "target/target.h"

#include <span>
#include <string_view>

#include "ops/ops.h"

namespace shale::cost {

// Cores with one instruction set. The order is that of the recipes in operations.def.
enum class Family : u8 { Midgard, Bifrost, Valhall, Rdna };

// How the counts of Valhall's FMA, CVT and SFU pipes add up.
enum class Issue : u8 { Apart, Shared, SharedWithTwoFma };

struct Architecture {
  Family family;
  bool has_vectors = false;      // an instruction works on 128 bits, and never fuses
  bool narrows_relaxed = false;  // mediump is computed in 16 bits
  bool hoists_uniforms = false;  // what depends on uniforms alone is computed once for a draw
  bool splits_vertices = false;  // into a shader for the position and one for the rest
  bool fuses_compares = false;   // into selects and into each other
  bool has_scalar_unit = false;  // for what a whole wave shares, and for booleans
  u32 register_bytes = 4;
  u32 most_registers = 0;
  u32 uniform_registers = 0;                                               // 0 for no limit
  u32 unrolled_trips = 0, unrolled_scalars = 0, selected_array_bytes = 0;  // by the driver
};

// Mali's compilers for the two keep different registers for themselves.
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
  // Less those that the driver keeps for itself.
  u32 bytes_for_values(u32 registers, spv::ExecutionModel stage, Api api) const {
    return (registers - fit(stage, api).reserved_registers) * architecture.register_bytes;
  }
  // The percentage of the most threads that it can hold at once.
  double occupancy(u32 registers) const;

  std::string_view name, generation;
  const Architecture& architecture;
  std::string_view fitted_as;
  double instructions_per_cycle;
  double sample_cycles, varying_cycles;  // for a 2D sample, and for a 32-bit component
  u32 output_stores = 1;                 // for each varying that a vertex shader writes
  Issue issue = Issue::Apart;
  u32 register_file = 0;  // the registers of one lane, over all threads
  u32 register_step = 0;  // they are given out in multiples of this
  u32 most_waves = 0;
};

std::span<const Core> cores();
// In any case, with or without "Mali-".
const Core* find_core(std::string_view name);

}  // namespace shale::cost
