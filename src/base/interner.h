#pragma once

#include <array>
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
  // How much `intern_padded` reads from the start of even the shortest text.
  static constexpr size_t kHeadBytes = 16;

  Interner() : index_(1024) {
    entries_.reserve(512);
    intern("");
  }

  // Keeps a view of `text`, which must outlive the interner.
  Name intern(std::string_view text) {
    std::array<char, kHeadBytes> head{};
    text.copy(head.data(), head.size());
    return find_or_add(text, head);
  }
  Name intern_padded(std::string_view text) {
    return find_or_add(text, Head(text.begin(), kHeadBytes));
  }

  Name intern_copy(std::string_view text) {
    const u32 known = size();
    const Name name = intern(text);
    if (raw(name) == known) entries_.back().text = arena_.copy_text(text);
    return name;
  }

  std::string_view text(Name name) const { return entries_[raw(name)].text; }
  u32 size() const { return size32(entries_); }

 private:
  using Head = std::span<const char, kHeadBytes>;
  struct Entry {
    u64 first, second;  // its head, so that most names are compared with no branch on their length
    std::string_view text;
  };

  static u64 word_at(const char* bytes) {
    u64 word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  [[gnu::always_inline]] Name find_or_add(std::string_view text, Head head) {
    static constexpr char kMasks[kHeadBytes * 2 + 1] =
        "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    const size_t length = text.size();
    const char* mask = kMasks + (kHeadBytes - std::min(length, kHeadBytes));
    const u64 first = word_at(head.data()) & word_at(mask),
              second = word_at(head.data() + 8) & word_at(mask + 8);
    u64 hash = hash_mix(hash_mix(0, first), second);
    // The last word overlaps its neighbour rather than pass the end.
    for (size_t at = kHeadBytes; at < length; at += 8)
      hash = hash_mix(hash, word_at(text.data() + std::min(at, length - 8)));
    const u32 at = index_.find_or_add(hash_mix(hash, 0), size(), [&](u32 i) {
      const Entry& entry = entries_[i];
      return entry.first == first && entry.second == second && entry.text.size() == length &&
             (length <= kHeadBytes || entry.text == text);
    });
    if (at == size()) entries_.push_back({first, second, text});
    return Name{at};
  }

  HashIndex index_;
  std::vector<Entry> entries_;
  Arena arena_;
};

}  // namespace shale
