#pragma once

#include "front/common/nesting.h"
#include "front/hlsl/check/symbols.h"

namespace shale::hlsl {

// The function whose body is being checked, and what the checker has seen in that body so far.
class CurrentFunction {
 public:
  // Null outside of a body.
  Function* get() const { return function_; }
  // Whether the current function is a method that is not static.
  bool has_object() const { return function_ != nullptr && function_->self != nullptr; }

  // Makes `function`, which may be null, the current one until the guard is destroyed.
  [[nodiscard]] front::ScopedValue<Function*> enter(Function* function) {
    return {function_, function};
  }

  // Counts wave operations, and calls that may lead to one. A switch that contains any must keep
  // its lanes together when a case falls through.
  void note_wave_use() { ++wave_uses_; }
  u32 wave_uses() const { return wave_uses_; }
  // Counts from zero until the guard is destroyed.
  [[nodiscard]] front::ScopedValue<u32> restart_wave_count() { return {wave_uses_, 0}; }

 private:
  Function* function_ = nullptr;
  u32 wave_uses_ = 0;
};

}  // namespace shale::hlsl
