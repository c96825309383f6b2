#pragma once

#include <span>
#include <vector>

#include "analysis/obstacle.h"
#include "ir/module.h"

// Program slicing: finds the part of a module that some obstacles depend on. In
//
//   float4 tap(float2 uv, int2 offset) { return image.Sample(sampler, uv, offset); }
//   int2 step = int2(1, 0);
//   float4 colour = tap(uv, step) * tint(uv);
//
// the slice of the sample's offset has `tap`, `offset` and `step`, but not `tint` or `colour`.
namespace shale::analysis {

struct Slice {
  bool has(u32 function, u32 inst) const {
    return !insts[function].empty() && insts[function][inst];
  }

  std::vector<std::vector<bool>> insts;  // by function and instruction; empty if none is in it
  std::vector<bool> inlined;             // by function: the slice crosses a call to it
  std::vector<bool> globals;             // by global: the Private variables in the slice
};

enum class SliceWidth : u8 {
  // Leaves out conditions and operands that depend on run-time data, and so are unlikely to become
  // constants.
  Narrow,
  // Includes those conditions and operands. For an instruction that must be dead, it also includes
  // the users of its result.
  Wide,
  // All the code that the entry points reach.
  Everything,
};

Slice slice_of(const ir::Module& module, std::span<const Obstacle> obstacles, SliceWidth width);

}  // namespace shale::analysis
