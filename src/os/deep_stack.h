#pragma once

#include <functional>

#include "base/integers.h"

// The library must work on a stack of 1 MB, and the limits on nesting need more. So the rare input
// that goes deep is handled on a thread of its own.
namespace shale {

// The levels of recursion, of any one kind, that the caller's stack has to hold.
constexpr u32 kShallowDepth = 128;

// Runs `work` on a stack that holds whatever the limits allow, waits, and throws what it threw.
void on_deep_stack(const std::function<void()>& work);

// The same if the caller's stack turns out not to do: `undo` then comes between the two tries.
void on_enough_stack(const std::function<void()>& work, const std::function<void()>& undo);

// Ends the first try of `on_enough_stack`. Anywhere else it does nothing.
void require_deep_stack();

inline void allow_depth(u32 depth) {
  if (depth > kShallowDepth) [[unlikely]]
    require_deep_stack();
}

}  // namespace shale
