#pragma once

#include <algorithm>
#include <vector>

#include "ir/properties.h"

namespace shale::ir {

// The pure instructions that are visible at the end of a function under construction.
class ValueNumbers {
 public:
  static u32 hash(Op op, TypeId type, Values operands) {
    u64 state = pair_key(raw(type), raw(op));
    if (is_commutative(op))
      return static_cast<u32>(
          hash_mix(state, (u64{operands[0].bits()} + 1) * (u64{operands[1].bits()} + 1)));
    for (const Value operand : operands) state = hash_mix(state, u64{operand.bits()} << 16);
    return static_cast<u32>(state);
  }

  Value find(const Function& function, u32 hash, Op op, TypeId type, u16 flags,
             Values operands) const {
    for (u32 at = buckets_[hash & mask()]; at != 0; at = entries_[at - 1].next) {
      const Entry& entry = entries_[at - 1];
      if (entry.hash != hash) continue;
      const Inst& inst = function[entry.value];
      if (inst.op != op || inst.type != type || inst.flags != flags) continue;
      if (std::equal(operands.begin(), operands.end(), inst.first_operand,
                     inst.first_operand + inst.count, std::equal_to<>()) ||
          (is_commutative(op) && inst[0] == operands[1] && inst[1] == operands[0])) {
        return entry.value;
      }
    }
    return {};
  }

  void add(u32 hash, Value value) {
    entries_.push_back({hash, value, 0});
    if (entries_.size() * 2 <= buckets_.size()) return link(size() - 1);
    buckets_.assign(buckets_.size() * 4, 0);
    for (u32 i = 0; i < size(); ++i) link(i);
  }

  u32 size() const { return size32(entries_); }
  // Forgets all but the oldest `count`.
  void truncate(u32 count) {
    for (; size() > count; entries_.pop_back())
      buckets_[entries_.back().hash & mask()] = entries_.back().next;
  }

 private:
  struct Entry {
    u32 hash;
    Value value;
    u32 next;
  };

  u32 mask() const { return size32(buckets_) - 1; }
  void link(u32 index) {
    entries_[index].next = std::exchange(buckets_[entries_[index].hash & mask()], index + 1);
  }

  std::vector<u32> buckets_ = std::vector<u32>(256);
  std::vector<Entry> entries_;
};

}  // namespace shale::ir
