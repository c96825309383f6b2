#pragma once

#include <type_traits>
#include <utility>

namespace shale::hlsl {

// A scope guard that gives a variable a new value, and restores the old one when it is destroyed.
template <class T>
class Changed {
 public:
  Changed(T& variable, std::type_identity_t<T> value)
      : variable_(variable), old_(std::exchange(variable, value)) {}
  ~Changed() { variable_ = old_; }
  Changed(const Changed&) = delete;

 private:
  T& variable_;
  T old_;
};

}  // namespace shale::hlsl
