#include "ir/value_numbers.h"

#include <utility>

#include "base/attributes.h"

namespace shale::ir {

SHALE_NOINLINE void ValueNumbers::rebuild(u32 capacity) {
  entries_.reserve(capacity);
  buckets_.assign(size_t{capacity} * 2, 0);
  mask_ = size32(buckets_) - 1;
  for (u32 i = 0; i < size(); ++i)
    entries_[i].next = std::exchange(buckets_[entries_[i].hash & mask_], i + 1);
}

}  // namespace shale::ir
