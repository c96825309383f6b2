#pragma once

#include <array>
#include <bit>
#include <string_view>

#include "base/integers.h"

namespace shale {

// A hash table over a constant array of rows that have a `name`. It is constexpr, so it costs
// nothing at start-up. If several rows have the same name, `find` returns the first.
template <class Row, size_t N>
class NameTable {
 public:
  constexpr explicit NameTable(const Row (&rows)[N]) : rows_(rows) {
    for (size_t i = 0; i < N; ++i) {
      size_t at = first_slot(rows[i].name);
      while (slots_[at] != 0) at = (at + 1) % kSlots;
      slots_[at] = static_cast<u16>(i + 1);
    }
  }

  constexpr const Row* find(std::string_view name) const {
    for (size_t at = first_slot(name); slots_[at] != 0; at = (at + 1) % kSlots) {
      if (rows_[slots_[at] - 1].name == name) return &rows_[slots_[at] - 1];
    }
    return nullptr;
  }

 private:
  static constexpr size_t kSlots = std::bit_ceil(N * 2);

  static constexpr size_t first_slot(std::string_view name) {
    // Hashes the length and four of the characters, which needs no loop over the name.
    const size_t size = name.size();
    u32 hash = size32(name);
    if (size == 0) return 0;
    for (const size_t at : {size_t{0}, size / 2, size * 3 / 4, size - 1})
      hash = hash * 67 + static_cast<u8>(name[at]);
    return (hash * 0x9E3779B1U >> 16) % kSlots;
  }

  const Row* rows_;
  std::array<u16, kSlots> slots_{};
};

}  // namespace shale
