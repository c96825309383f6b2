#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/attributes.h"
#include "base/integers.h"

namespace shale {

// A bump allocator. Objects in it never move, and are freed together when the arena is destroyed,
// without running their destructors.
class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept { *this = std::move(other); }
  Arena& operator=(Arena&& other) noexcept {
    std::swap(chunks_, other.chunks_);
    std::swap(next_, other.next_);
    std::swap(end_, other.end_);
    std::swap(chunk_size_, other.chunk_size_);
    return *this;
  }

  void* allocate(size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<size_t>(end_ - next_)) [[unlikely]]
      grow(bytes);
    return std::exchange(next_, next_ + bytes);
  }

  template <class T>
  T* make() {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return new (allocate(sizeof(T))) T();
  }

  // Uninitialized storage for `count` elements.
  template <class T>
  std::span<T> array(size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    return {static_cast<T*>(allocate(sizeof(std::array<T, 1>) * count)), count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    const std::span<T> room = array<T>(items.size());
    for (size_t i = 0; i < items.size(); ++i) room[i] = items[i];
    return room;
  }

  std::string_view copy_text(std::string_view text) {
    const std::span<char> room = array<char>(text.size());
    std::copy(text.begin(), text.end(), room.begin());
    return {room.data(), room.size()};
  }

 private:
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kLargestChunk = size_t{64} << 10;

  SHALE_NOINLINE void grow(size_t bytes) {
    const size_t size = std::max(bytes, chunk_size_);
    chunk_size_ = std::min(chunk_size_ * 2, kLargestChunk);
    next_ = chunks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
    end_ = next_ + size;
  }

  std::vector<std::unique_ptr<char[]>> chunks_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t chunk_size_ = 2048;
};

}  // namespace shale
