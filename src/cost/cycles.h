#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cost/code.h"

// Computes the cost of each block after register allocation, and of the paths through the blocks.
namespace shale::cost {

// The work that a piece of code puts on each unit. `memory`, `varying` and `texture` are in cycles,
// and the other units are in instructions.
struct Load {
  Load& operator+=(const Load& other);
  Load operator*(double times) const;

  double fma = 0, cvt = 0, sfu = 0, scalar = 0;
  double words = 0;  // the bundles that Midgard and Bifrost issue
  double memory = 0, varying = 0, texture = 0;
  double instructions = 0;
  double arithmetic = 0, narrow_arithmetic = 0;  // in operations, one for each lane
};

// A share of a block's load, and the IR instruction that causes it.
struct Charge {
  u32 origin;
  Load load;
  bool is_uniform = false;
};

// Prices each block, including the copies and jumps on its edges.
std::vector<std::vector<Charge>> charge_blocks(const Code& code, const Core& core);

struct Paths {
  Load total, shortest;
  std::optional<Load> longest;
  std::vector<Load> iterations;  // by loop: the longest path through one iteration
};

// Finds the shortest and the longest path. `starts` gives how often each loop's header runs, if
// that is known. `weigh` gives the length by which paths are compared.
Paths find_paths(const Graph& graph, std::span<const Load> blocks,
                 std::span<const std::optional<u32>> starts,
                 const std::function<double(const Load&)>& weigh);

}  // namespace shale::cost
