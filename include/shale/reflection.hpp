// Reflection for C++17: the structs of reflection.h, with their lists as ranges. It needs no
// exceptions.
#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "shale/reflection.h"
#include "shale/shale.hpp"

namespace shale {
inline namespace v1 {

// A list of one kind of struct. Like those structs, it is valid as long as their Result is.
template <class T>
class Items {
 public:
  class Iterator {
   public:
    // NOLINTBEGIN(readability-identifier-naming): the standard library's names
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = const T&;
    // NOLINTEND(readability-identifier-naming)

    Iterator() = default;
    explicit Iterator(const T* const* at) : at_(at) {}
    const T& operator*() const { return **at_; }
    Iterator& operator++() { return ++at_, *this; }
    Iterator operator++(int) { return Iterator(at_++); }
    const T* operator->() const { return *at_; }
    bool operator==(Iterator other) const { return at_ == other.at_; }
    bool operator!=(Iterator other) const { return at_ != other.at_; }

   private:
    const T* const* at_ = nullptr;
  };

  Items(const T* const* items, std::size_t size) : items_(items), size_(size) {}

  Iterator begin() const { return Iterator(items_); }
  Iterator end() const { return Iterator(items_ + size_); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](std::size_t index) const { return *items_[index]; }

  // The first item with this name, or null.
  const T* find(std::string_view name) const {
    for (const T& item : *this) {
      if (name == item.name) return &item;
    }
    return nullptr;
  }

 private:
  const T* const* items_;
  std::size_t size_;
};

// Like compile(), with the same output, but the result also has a reflection.
inline Result compile_with_reflection(const std::string& path, std::string_view source,
                                      const std::vector<std::string>& flags = {},
                                      const Includer& include = {}) {
  return detail::call(shale_compile_with_reflection, path, source, flags, include);
}

// These two lists are empty unless `result` comes from a successful compile_with_reflection() or
// reflect().
inline Items<shale_entry_point> entry_points(const Result& result) {
  const shale_reflection* all = shale_get_reflection(result.get());
  if (all == nullptr) return {nullptr, 0};
  return {all->entry_points, all->entry_point_count};
}
inline Items<shale_specialization_constant> specialization_constants(const Result& result) {
  const shale_reflection* all = shale_get_reflection(result.get());
  if (all == nullptr) return {nullptr, 0};
  return {all->constants, all->constant_count};
}

inline Items<shale_resource> resources(const shale_entry_point& entry) {
  return {entry.resources, entry.resource_count};
}
inline Items<shale_stage_variable> inputs(const shale_entry_point& entry) {
  return {entry.inputs, entry.input_count};
}
inline Items<shale_stage_variable> outputs(const shale_entry_point& entry) {
  return {entry.outputs, entry.output_count};
}
inline Items<shale_member> members(const shale_type& type) {
  return {type.members, type.member_count};
}
inline Items<shale_semantic> semantics(const shale_stage_variable& variable) {
  return {variable.semantics, variable.semantic_count};
}

}  // namespace v1
}  // namespace shale
