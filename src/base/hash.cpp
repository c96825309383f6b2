#include "base/hash.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/attributes.h"

namespace shale {

// This is flattened, and not in the header, because the linker keeps an arbitrary copy of an inline
// function. In a profile-guided build, that copy may be one that was optimized for size.
SHALE_FLATTEN void HashIndex::grow(size_t size) {
  std::vector<Slot> old(std::max(size, size_t{mask_} + 1));
  old.swap(slots_);
  mask_ = size32(slots_) - 1;
  // The used slots are compacted first. The loop avoids a branch, which would be mispredicted
  // half the time.
  size_t taken = 0;
  for (const Slot slot : old) {
    old[taken] = slot;
    taken += slot != 0 ? 1 : 0;
  }
  for (const Slot slot : std::span(old).first(taken))
    slots_[probe(hash_in(slot), [](u32) { return false; })] = slot;
}

}  // namespace shale
