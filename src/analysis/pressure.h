#pragma once

#include <vector>

#include "ir/module.h"

namespace shale::analysis {

// By instruction: how many operands name it. The last entry is for all other operands.
std::vector<u32> count_uses(const ir::Function& function);

// The scalars that a value takes. Pointers and descriptors are mostly folded into their uses.
inline u32 scalars_in(const ir::Types& types, ir::TypeId id) {
  constexpr u32 kMostLeaves = 1024;
  if (const u32 size = ir::vector_size(id)) return size;
  const ir::Type type = types[id];
  return type.is_numbers()     ? types.component_count(id)
         : type.is_aggregate() ? std::min(type.leaves, kMostLeaves)
                               : 0;
}

// The most scalars that are live at once, in an order that is given from its end, so that the first
// use that is met is the last. No instruction may have entered or left a loop. The arms of a branch
// count as if one ran after the other.
class Pressure {
 public:
  Pressure(const ir::Module& module, const ir::Function& function);

  void pass(u32 at);
  // Until all is passed, the whole function's is at least this.
  u32 peak() const { return peak_; }

 private:
  struct Loop {
    u32 opener;
    u32 peak_after;  // of what follows it
  };

  const ir::Types& types_;
  const ir::Function& function_;
  u32 size_;
  std::vector<u16> held_;  // by instruction: its scalars plus one, while it is live
  SmallVector<Loop> loops_;
  u32 live_ = 0, peak_ = 0;
};

u32 peak_pressure(const ir::Module& module, const ir::Function& function);

}  // namespace shale::analysis
