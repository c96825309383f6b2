#pragma once

#include <algorithm>
#include <vector>

#include "ir/module.h"

// Estimates register pressure, as the number of scalars that are live at once.
namespace shale::analysis {

// Counts the uses of each instruction. An extra last entry counts the operands that are not local.
std::vector<u32> count_uses(const ir::Function& function);

// Gives the number of scalar registers that a value takes. Pointers and descriptors take none,
// because drivers mostly fold them into their uses.
inline u32 scalars_in(const ir::Types& types, ir::TypeId id) {
  constexpr u32 kMostLeaves = 1024;
  if (const u32 size = ir::vector_size(id)) return size;
  const ir::Type type = types[id];
  return type.is_numbers()     ? types.component_count(id)
         : type.is_aggregate() ? std::min(type.leaves, kMostLeaves)
                               : 0;
}

// Measures peak pressure for some order of a function's instructions. Call `pass` for each one from
// last to first, so that a value's last use is met first. The order must not move an instruction
// into or out of a loop. The arms of a branch count as if one ran after the other.
class Pressure {
 public:
  Pressure(const ir::Module& module, const ir::Function& function);

  void pass(u32 at);
  // The peak so far, which is a lower bound for the whole function.
  u32 peak() const { return peak_; }

 private:
  struct Loop {
    u32 opener;
    u32 peak_after;  // the peak of the code after the loop
  };

  const ir::Types& types_;
  const ir::Function& function_;
  u32 size_;
  std::vector<u16> held_;  // by instruction: its scalars plus one, or 0 until a use is seen
  SmallVector<Loop> loops_;
  u32 live_ = 0, peak_ = 0;
};

u32 peak_pressure(const ir::Module& module, const ir::Function& function);

}  // namespace shale::analysis
