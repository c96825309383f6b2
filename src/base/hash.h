#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <vector>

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

  // `initial_slots` must be a power of two, and at least 4. The slots are allocated only when the
  // first item is added, since many tables stay empty in most compiles.
  explicit HashIndex(u32 initial_slots = 64) : mask_(initial_slots - 1) {}

  void reserve(u32 count) {
    if (size_t{count} * 2 > slots_.size()) grow(std::bit_ceil(size_t{count} * 2));
  }

  // The position in the first slot that a search for `hash` would probe, or kAbsent. The table must
  // not be empty.
  u32 first_guess(u64 hash) const { return position_in(slots_[hash & mask_]); }

  template <class Matches>
  u32 find(u64 hash, Matches matches) const {
    if (count_ == 0) return kAbsent;
    return position_in(slots_[probe(static_cast<u32>(hash), matches)]);
  }

  // Returns the position of the matching item. If there is none, it records and returns `fresh`,
  // and the caller must put the item there.
  template <class Matches>
  u32 find_or_add(u64 hash, u32 fresh, Matches matches) {
    if (slots_.empty()) [[unlikely]]
      grow(0);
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

  // Moves the items to a table of `size` slots, or of the initial size if that is larger.
  void grow(size_t size);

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
    const u32 fresh = size32(entries_);
    const u32 at =
        index_.find_or_add(hash_mix(0, key), fresh, [&](u32 i) { return entries_[i].key == key; });
    if (at != fresh) return entries_[at].value;
    if (fresh == 0) entries_.reserve(kFirstEntries);
    entries_.push_back({key, T{}});
    return entries_.back().value;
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
