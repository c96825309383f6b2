#pragma once

#include <span>
#include <vector>

#include "ir/properties.h"

// Alias analysis for pointers into the same variable.
namespace shale::analysis {

// The memory that a pointer leads to: a root and a path of indices.
struct Place {
  Place() = default;
  Place(ir::Value start, ir::Values indices) : root(start), path(indices) {}
  Place(const ir::Function& function, ir::Value pointer)
      : root(ir::root_of(function, pointer)), path(ir::path_of(function, pointer)) {}

  ir::Value root;
  std::span<const ir::Value> path;
};

enum class Overlap : u8 { Disjoint, Maybe, Equal, Contains, Within };

// Tells how `a` overlaps `b`; Contains means that `a` contains `b`. Different roots give Maybe.
// With `by_offsets`, indices such as `i` and `i + 1` count as different elements.
Overlap overlap(const ir::Module& module, const ir::Function& function, const Place& a,
                const Place& b, bool by_offsets);

// Gives a flag for each instruction, set for the Variables whose address is used by anything but
// loads and stores.
std::vector<bool> escaping_variables(const ir::Function& function);

}  // namespace shale::analysis
