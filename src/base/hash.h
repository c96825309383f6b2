#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <vector>

#include "base/attributes.h"
#include "base/integers.h"

namespace shale {

constexpr u64 hash_mix(u64 state, u64 word) {
  state = (state ^ word) * 0x9E3779B97F4A7C15;
  return state ^ (state >> 32);
}

// An open-addressing hash table over items that the caller keeps in an array. It stores only each
// item's position and hash, and the caller's `matches(position)` compares the items.
class HashIndex {
 public:
  static constexpr u32 kAbsent = ~u32{0};

  // `initial_slots` must be a power of two.
  explicit HashIndex(u32 initial_slots = 64) : slots_(initial_slots), mask_(initial_slots - 1) {}

  void reserve(u32 count) {
    if (size_t{count} * 2 > slots_.size()) grow(std::bit_ceil(size_t{count} * 2));
  }

  // The position in the first slot that a search for `hash` would probe, or kAbsent.
  u32 first_guess(u64 hash) const { return position_in(slots_[hash & mask_]); }

  template <class Matches>
  u32 find(u64 hash, Matches matches) const {
    return position_in(slots_[probe(static_cast<u32>(hash), matches)]);
  }

  // Returns the position of the matching item. If there is none, it records and returns `fresh`,
  // and the caller must put the item there.
  template <class Matches>
  u32 find_or_add(u64 hash, u32 fresh, Matches matches) {
    Slot& slot = slots_[probe(static_cast<u32>(hash), matches)];
    if (slot != 0) return position_in(slot);
    slot = hash << 32 | (fresh + 1);
    if (++count_ > mask_ / 2) grow(slots_.size() * 4);
    return fresh;
  }

 private:
  // The hash is in the high half and the position plus one in the low half, so 0 is an empty slot.
  // A slot is an integer because std::vector zeroes integers faster than structs.
  using Slot = u64;
  static u32 hash_in(Slot slot) { return static_cast<u32>(slot >> 32); }
  static u32 position_in(Slot slot) { return static_cast<u32>(slot) - 1; }

  template <class Matches>
  size_t probe(u32 hash, Matches matches) const {
    for (u32 at = hash & mask_;; at = (at + 1) & mask_) {
      const Slot slot = slots_[at];
      if (slot == 0 || (hash_in(slot) == hash && matches(position_in(slot)))) return at;
    }
  }

  SHALE_NOINLINE void grow(size_t size) {
    std::vector<Slot> old(size);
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

  std::vector<Slot> slots_;
  u32 mask_, count_ = 0;
};

// A hash map with 64-bit keys, whose entries share one array.
template <class T>
class FlatMap {
 public:
  const T* find(u64 key) const {
    const u32 at = index_.find(hash_mix(0, key), [&](u32 i) { return entries_[i].key == key; });
    return at == HashIndex::kAbsent ? nullptr : &entries_[at].value;
  }

  bool empty() const { return entries_.empty(); }
  void reserve(u32 count) {
    index_.reserve(count);
    entries_.reserve(count);
  }

  // Adds a missing key with a default value. Adding another key invalidates the reference.
  T& operator[](u64 key) {
    const u32 at = index_.find_or_add(hash_mix(0, key), size32(entries_),
                                      [&](u32 i) { return entries_[i].key == key; });
    if (entries_.empty()) entries_.reserve(kFirstEntries);
    if (at == entries_.size()) entries_.push_back({key, T{}});
    return entries_[at].value;
  }

 private:
  static constexpr size_t kFirstEntries = 16;
  struct Entry {
    u64 key;
    T value;
  };
  HashIndex index_;
  std::vector<Entry> entries_;
};

constexpr u64 pair_key(u32 high, u32 low) { return u64{high} << 32 | low; }

}  // namespace shale
