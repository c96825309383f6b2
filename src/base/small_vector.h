#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "base/attributes.h"
#include "base/integers.h"

namespace shale {

// A read-only span that can also be made from a braced list. Use it only as a parameter, since the
// list dies at the end of the call.
template <class T>
class List : public std::span<const T> {
 public:
  constexpr List() = default;
  template <std::convertible_to<std::span<const T>> Items>
  constexpr List(const Items& items) : std::span<const T>(items) {}
  constexpr List(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.end()) {}
};

// A vector of trivially copyable values that holds up to `N` of them inline, without allocating.
template <class T, u32 N = 8>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t));

 public:
  SmallVector() = default;
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(u32 count, T item) { std::fill_n(extend(count), count, item); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) assign(other);
    return *this;
  }

  void push_back(T item) {
    if (size_ == capacity_) [[unlikely]]
      grow(size_ + 1);
    data_[size_++] = item;
  }
  void append(std::span<const T> items) {
    T* out = extend(size32(items));
    for (const T& item : items) *out++ = item;
  }
  // Adds `count` items, which the caller must fill.
  T* extend(u32 count) {
    reserve(size_ + count);
    return data_ + std::exchange(size_, size_ + count);
  }
  void reserve(u32 count) {
    if (count > capacity_) [[unlikely]]
      grow(count);
  }
  void assign(std::span<const T> items) {
    clear();
    append(items);
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  u32 size() const { return size_; }
  u32 capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

 private:
  SHALE_NOINLINE void grow(u32 least) {
    capacity_ = std::max(capacity_ * 2, least);
    // Bytes, because an array of T would run the default initializers of every item.
    auto larger = std::make_unique_for_overwrite<std::byte[]>(sizeof(std::array<T, 1>) * capacity_);
    T* const items = reinterpret_cast<T*>(larger.get());
    std::copy(data_, data_ + size_, items);
    heap_ = std::move(larger);
    data_ = items;
  }

  union Inline {
    Inline() {}  // NOLINT(modernize-use-equals-default): leaves the items uninitialized
    T items[N];
  } inline_;
  T* data_ = inline_.items;
  u32 size_ = 0;
  u32 capacity_ = N;
  std::unique_ptr<std::byte[]> heap_;
};

}  // namespace shale
