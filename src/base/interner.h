#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"

namespace shale {

// An interned spelling. Names are dense, so facts about them can live in plain arrays.
enum class Name : u32 { None };

class Interner {
 public:
  Interner() : index_(1024) {
    texts_.reserve(512);
    intern("");
  }

  // Keeps a view of `text`, which must outlive the interner.
  Name intern(std::string_view text) {
    const u32 at = index_.find_or_add(hash(text), size(), [&](u32 i) { return texts_[i] == text; });
    if (at == size()) texts_.push_back(text);
    return Name{at};
  }

  Name intern_copy(std::string_view text) {
    const u32 known = size();
    const Name name = intern(text);
    if (raw(name) == known) texts_.back() = arena_.copy_text(text);
    return name;
  }

  std::string_view text(Name name) const { return texts_[raw(name)]; }
  u32 size() const { return size32(texts_); }

 private:
  template <class Word>
  static u64 read(const char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  // Reads whole words; the last one overlaps its neighbour rather than pass the end.
  static u64 hash(std::string_view text) {
    const char* bytes = text.data();
    const size_t size = text.size();
    if (size == 0) return 0;
    if (size < 4) {
      return hash_mix(size, read<u8>(bytes) << 8 | read<u8>(bytes + size / 2) << 16 |
                                read<u8>(bytes + size - 1) << 24);
    }
    if (size < 8) return hash_mix(hash_mix(size, read<u32>(bytes)), read<u32>(bytes + size - 4));
    u64 state = size;
    for (size_t at = 0; at + 8 < size; at += 8) state = hash_mix(state, read<u64>(bytes + at));
    return hash_mix(hash_mix(state, read<u64>(bytes + size - 8)), 0);
  }

  HashIndex index_;
  std::vector<std::string_view> texts_;
  Arena arena_;
};

}  // namespace shale
