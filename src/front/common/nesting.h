// Scope guards for a recursive-descent parser.
#pragma once

#include <type_traits>
#include <utility>

#include "base/attributes.h"
#include "base/limits.h"
#include "os/deep_stack.h"
#include "source/diagnostics.h"

namespace shale::front {

// Counts how deeply a parser has recursed, so that no input can overflow the stack.
class NestingDepth {
 public:
  explicit NestingDepth(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

 private:
  friend class Nested;

  SHALE_COLD SHALE_NOINLINE void check(u32 levels, Loc loc) const {
    if (depth_ + levels > limits::kSyntaxDepth)
      diagnostics_.fatal({loc, DiagnosticId::Limit}, "this is nested more than {} deep",
                         limits::kSyntaxDepth);
    allow_depth(depth_);
  }

  Diagnostics& diagnostics_;
  u32 depth_ = 0;
};

// Adds `levels` to the nesting depth until the end of the C++ scope, and stops the compile at `loc`
// if the depth passes the limit. A construct that needs much stack, such as a template
// instantiation, counts as several levels.
class Nested {
 public:
  Nested(NestingDepth& nesting, Loc loc, u32 levels = 1) : depth_(nesting.depth_), levels_(levels) {
    if (depth_ > kShallowDepth) nesting.check(levels, loc);
    depth_ += levels;
  }
  ~Nested() { depth_ -= levels_; }
  Nested(const Nested&) = delete;

 private:
  u32& depth_;
  u32 levels_;
};

// Gives a variable another value until the end of its scope.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, std::type_identity_t<T> value)
      : variable_(variable), old_(std::exchange(variable, value)) {}
  ~ScopedValue() { variable_ = old_; }
  ScopedValue(const ScopedValue&) = delete;

 private:
  T& variable_;
  T old_;
};

}  // namespace shale::front
