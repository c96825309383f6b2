#pragma once

#include <optional>

#include "cost/code.h"

namespace shale::cost {

// What a stretch of code asks of each unit: counts of instructions, but cycles for the ports.
struct Load {
  Load& operator+=(const Load& other);
  Load operator*(double times) const;

  double fma = 0, cvt = 0, sfu = 0, scalar = 0;
  double words = 0;  // the bundles that Midgard and Bifrost issue
  double memory = 0, varying = 0, texture = 0;
  double instructions = 0;
  double arithmetic = 0, narrow_arithmetic = 0;  // operations
};

// A share of a block's load, and the instruction of the IR that causes it.
struct Charge {
  u32 origin;
  Load load;
  bool is_uniform = false;
};

// By block, with the copies and jumps that the assignment needs.
std::vector<std::vector<Charge>> charge_blocks(const Code& code, const Core& core);

struct Paths {
  Load total, shortest;
  std::optional<Load> longest;
  std::vector<Load> iterations;  // by loop: the longest way round
};

// `starts` has, by loop, how often its header runs, if that is known. `weigh` ranks two paths.
Paths find_paths(const Graph& graph, std::span<const Load> blocks,
                 std::span<const std::optional<u32>> starts,
                 const std::function<double(const Load&)>& weigh);

}  // namespace shale::cost
