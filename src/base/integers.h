#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace shale {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

// The compiler's limits keep every container far below 2^32 elements.
template <class Container>
constexpr u32 size32(const Container& container) {
  return static_cast<u32>(std::size(container));
}

// The number behind a typed id or an enumerator.
template <class Enum>
constexpr u32 raw(Enum value) {
  return static_cast<u32>(value);
}

constexpr u32 byte_swapped(u32 word) {
  return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

constexpr u64 round_up(u64 value, u64 multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace shale
