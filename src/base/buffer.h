#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "base/attributes.h"
#include "base/integers.h"

namespace shale {

// A vector of trivially copyable values, for the innermost loops. Unlike std::vector it stores its
// size as a count, and keeps reallocation out of line, so that `push_back` inlines to a few
// instructions.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  Buffer() = default;
  Buffer(const Buffer& other) {
    reserve(other.size_);
    size_ = other.size_;
    std::copy_n(other.data_, size_, data_);
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  SHALE_ALWAYS_INLINE void push_back(const T& item) {
    const T copy = item;  // `item` may be an element, which reallocation would move
    if (size_ == capacity_) [[unlikely]]
      reallocate(std::max(size_ * 2, 16U));
    const u32 at = size_++;
    data_[at] = copy;
  }
  // Reserves space for `count` more elements and returns its start. The caller fills some of it,
  // and then passes the new end to `end_at`.
  T* room(u32 count) {
    if (capacity_ - size_ < count) reallocate(std::max(size_ * 2, size_ + count));
    return end();
  }
  void pop_back() { --size_; }
  void truncate(u32 count) { size_ = count; }
  void end_at(const T* end) { size_ = static_cast<u32>(end - data_); }
  void clear() { size_ = 0; }
  void reserve(u32 count) {
    if (count > capacity_) reallocate(count);
  }

  u32 size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return std::span(data_, size_)[index]; }
  const T& operator[](size_t index) const { return std::span(data_, size_)[index]; }
  T& back() { return (*this)[size_ - 1]; }
  const T& back() const { return (*this)[size_ - 1]; }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }
  SHALE_NOINLINE void reallocate(u32 capacity) {
    void* larger = std::realloc(data_, capacity * sizeof(T));
    if (larger == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(larger);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  u32 size_ = 0, capacity_ = 0;
};

}  // namespace shale
