#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "base/arena.h"
#include "base/attributes.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "base/wide.h"

namespace shale {

// An interned string. Names count up from 0, so a table that is keyed by name can be a plain array.
enum class Name : u32 { None };

// Gives equal strings the same Name.
class Interner {
 public:
  // `intern_padded` always reads this many bytes, even if the text is shorter.
  static constexpr size_t kHeadBytes = 16;

  Interner() : index_(1024) {
    entries_.reserve(512);
    intern("");
  }

  // Keeps a view of `text`, which must outlive the interner.
  Name intern(std::string_view text) {
    std::array<char, kHeadBytes> head{};
    text.copy(head.data(), head.size());
    return find_or_add(text, key_of(head, text.size()));
  }
  // The lexer's form of `intern`; kHeadBytes must be readable from the start of `text`. Its fast
  // path is for the usual name: short, seen before, and found by the first probe of the hash table.
  SHALE_ALWAYS_INLINE Name intern_padded(std::string_view text) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the text is padded
    const Key key = key_of(Head(text.data(), kHeadBytes), text.size());
    const u32 at = index_.first_guess(key.hash());
    const bool is_right = at != HashIndex::kAbsent && text.size() <= kHeadBytes &&
                          entries_[at].key == key && entries_[at].text.size() == text.size();
    return is_right ? Name{at} : find_or_add(text, key);
  }

  // Copies `text` if it is new.
  Name intern_copy(std::string_view text) {
    const u32 known = size();
    const Name name = intern(text);
    if (raw(name) == known) entries_.back().text = arena_.copy_text(text);
    return name;
  }

  // Interns a name of another interner, which must outlive this one.
  Name intern_from(const Interner& other, Name name) {
    const Entry& entry = other.entries_[raw(name)];
    return find_or_add(entry.text, entry.key);
  }

  void reserve(u32 count) {
    index_.reserve(count);
    entries_.reserve(count);
  }

  std::string_view text(Name name) const { return entries_[raw(name)].text; }
  u32 size() const { return size32(entries_); }

 private:
  using Head = std::span<const char, kHeadBytes>;
  // The first 16 bytes of a name, padded with zeros. Most names fit, and are then compared and
  // hashed without a loop.
  struct Key {
    u64 hash() const {
      const U128 product = multiply_wide(first ^ 0x9E3779B97F4A7C15, second ^ 0xD6E8FEB86659FD93);
      return product.high + (product.low >> 29);
    }
    bool operator==(const Key&) const = default;
    u64 first, second;
  };
  struct Entry {
    Key key;
    std::string_view text;
  };

  static u64 word_at(const char* bytes) {
    u64 word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  static Key key_of(Head head, size_t length) {
    static constexpr char kMasks[kHeadBytes * 2 + 1] =
        "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    const char* mask = kMasks + (kHeadBytes - std::min(length, kHeadBytes));
    return {word_at(head.data()) & word_at(mask), word_at(head.data() + 8) & word_at(mask + 8)};
  }

  SHALE_NOINLINE Name find_or_add(std::string_view text, Key key) {
    const size_t length = text.size();
    u64 hash = key.hash();
    // The last 8 bytes overlap the ones before them, so that nothing past the end is read.
    for (size_t at = kHeadBytes; at < length; at += 8)
      hash = hash_mix(hash, word_at(text.data() + std::min(at, length - 8)));
    const u32 at = index_.find_or_add(hash, size(), [&](u32 i) {
      const Entry& entry = entries_[i];
      return entry.key == key && entry.text.size() == length &&
             (length <= kHeadBytes || entry.text == text);
    });
    if (at == size()) entries_.push_back({key, text});
    return Name{at};
  }

  HashIndex index_;
  Buffer<Entry> entries_;
  Arena arena_;
};

}  // namespace shale
