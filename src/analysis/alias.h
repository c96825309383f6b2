#pragma once

#include "ir/properties.h"

namespace shale::analysis {

// A root and a path of indices.
struct Place {
  Place() = default;
  Place(ir::Value start, ir::Values indices) : root(start), path(indices) {}
  Place(const ir::Function& function, ir::Value pointer)
      : root(ir::root_of(function, pointer)), path(ir::path_of(function, pointer)) {}

  ir::Value root;
  std::span<const ir::Value> path;
};

enum class Overlap : u8 { Disjoint, Maybe, Equal, Contains, Within };

// How `a` lies to `b`. Different roots are taken to be able to overlap. With `by_offsets`, `i` and
// `i + 1` are different elements.
Overlap overlap(const ir::Module& module, const ir::Function& function, const Place& a,
                const Place& b, bool by_offsets);

// By instruction: whether it is a Variable whose address goes to more than loads and stores.
std::vector<bool> escaping_variables(const ir::Function& function);

}  // namespace shale::analysis
