#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "base/attributes.h"
#include "ir/properties.h"

// The hash table for value numbering (common subexpression elimination).
namespace shale::ir {

// Holds the pure instructions that are visible at the end of a function under construction.
class ValueNumbers {
 public:
  // The hash is symmetric in the first two operands, so that it serves commutative operations.
  SHALE_ALWAYS_INLINE static u32 hash(Op op, TypeId type, Values operands) {
    if (operands.empty()) return raw(op);
    const u64 a = operands[0].bits(), b = operands[operands.size() > 1 ? 1 : 0].bits();
    u64 state = pair_key(raw(type), raw(op)) * 0x10001 + (a + 1) * (b + 1);
    for (size_t i = 2; i < operands.size(); ++i)
      state = hash_mix(state, u64{operands[i].bits()} << 16);
    return static_cast<u32>(hash_mix(state, state >> 29) >> 32);
  }

  // A table with capacity 0 allocates nothing, and must not be searched or added to.
  explicit ValueNumbers(u32 capacity) {
    if (capacity != 0) rebuild(std::bit_ceil(std::max(capacity, 16U)));
  }

  Value find(const Function& function, u32 hash, Op op, TypeId type, u16 flags,
             Values operands) const {
    for (u32 at = buckets_[hash & mask_]; at != 0; at = entries_[at - 1].next) {
      const Entry& entry = entries_[at - 1];
      if (entry.hash == hash && is_same(function[entry.value], op, type, flags, operands))
        return entry.value;
    }
    return {};
  }

  void add(u32 hash, Value value) {
    if (entries_.size() == entries_.capacity()) rebuild(size() * 4);
    const u32 next = std::exchange(buckets_[hash & mask_], size() + 1);
    entries_.push_back({hash, value, next});
  }

  u32 size() const { return entries_.size(); }
  // Forgets all but the oldest `count`.
  void truncate(u32 count) {
    for (; size() > count; entries_.pop_back())
      buckets_[entries_.back().hash & mask_] = entries_.back().next;
  }

 private:
  struct Entry {
    u32 hash;
    Value value;
    u32 next;
  };

  static bool is_same(const Inst& inst, Op op, TypeId type, u16 flags, Values operands) {
    if (inst.op != op || inst.type != type || inst.flags != flags) return false;
    return std::equal(operands.begin(), operands.end(), inst.first_operand,
                      inst.first_operand + inst.count, std::equal_to<>()) ||
           (is_commutative(op) && inst[0] == operands[1] && inst[1] == operands[0]);
  }

  void rebuild(u32 capacity);

  std::vector<u32> buckets_;
  SmallVector<Entry, 1> entries_;
  u32 mask_ = 0;
};

}  // namespace shale::ir
