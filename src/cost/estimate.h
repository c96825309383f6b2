#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "cost/graph.h"

// Estimates what a function costs on a core. Each `origin` is the index of an IR instruction in
// that function.
namespace shale::cost {

// Fma, Cvt and Sfu are the parts of Valhall's Arithmetic.
enum class Pipe : u8 { Arithmetic, Fma, Cvt, Sfu, Scalar, LoadStore, Varying, Texture };
constexpr u32 kPipeCount = 8;
constexpr bool is_part(Pipe pipe) { return pipe >= Pipe::Fma && pipe <= Pipe::Sfu; }

std::vector<Pipe> pipes_of(const Core& core, spv::ExecutionModel stage);

struct Cycles {
  double& operator[](Pipe pipe) { return on[raw(pipe)]; }
  double operator[](Pipe pipe) const { return on[raw(pipe)]; }
  Cycles& operator+=(const Cycles& other);
  // Gives the cycles of the busiest pipe, which is the bottleneck because pipes run in parallel.
  double most() const;
  bool is_bound_by(Pipe pipe) const;

  std::array<double, kPipeCount> on{};
};

struct Estimate {
  struct Share {
    u32 origin;
    Cycles cycles;  // with counted loops multiplied out
    bool is_uniform;
  };
  struct LoopCost {
    u32 origin;
    std::optional<u32> starts;  // how often its header runs, if known
    Cycles iteration;
  };
  struct Held {
    u32 origin, bytes;
  };

  // The longest path, with each loop of unknown length run once.
  const Cycles& typical() const { return longest ? *longest : at_least_once; }

  u32 work_registers = 0, uniform_registers = 0;
  u32 assigned_registers = 0;  // not counting the registers that the driver reserves
  double occupancy = 0;
  u32 spill_bytes = 0, array_bytes = 0, shared_bytes = 0;
  std::optional<double> narrow_percent;
  u32 instructions = 0;
  Cycles total, shortest, at_least_once;
  std::optional<Cycles> longest;
  bool has_uniform_computation = false, has_side_effects = false, modifies_coverage = false,
       writes_depth = false, reads_colour = false;

  std::vector<Share> shares;
  std::vector<LoopCost> loops;
  std::vector<StackVariable> stack;
  std::vector<Held> pressure;  // at each instruction, before anything is spilled
  Held peak{};
  std::vector<Held> live_at_peak, spilled;
};

struct Settings {
  Api api = Api::Vulkan;
  bool keeps_order = false;
  bool hoists_uniforms = false;    // even if the core does not
  bool is_second_variant = false;  // leave out the fixed overhead, which the first variant has
  bool checks_assignment = false;
  // Given the index of a Loop, tells how often its body starts, if that is known.
  std::function<std::optional<u32>(u32 loop)> trip_count_of;
};

// Prices a function, which must have no calls. Throws Refusal.
Estimate estimate(const ir::Module& module, const ir::Function& function,
                  const ir::EntryPoint& entry, const Core& core, const Settings& settings);

}  // namespace shale::cost
