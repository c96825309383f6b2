#pragma once

#include <functional>

#include "base/integers.h"

// The library must work on a stack of 1 MB, but input that is nested as deeply as the limits allow
// needs more. Such input is rare, so it is handled on a new thread with a large stack.
namespace shale {

// A recursion may go this deep on the caller's own stack.
constexpr u32 kShallowDepth = 128;

// Runs `work` on a new thread with a large stack, waits for it, and rethrows its exception.
void on_deep_stack(const std::function<void()>& work);

// Runs `work` on the caller's stack. If `work` calls `require_deep_stack`, that try is abandoned,
// `undo` is called, and `work` runs again on a large stack.
void on_enough_stack(const std::function<void()>& work, const std::function<void()>& undo);

// Abandons the first try of `on_enough_stack`, by throwing. Anywhere else it does nothing.
void require_deep_stack();

// A recursive function calls this with its current depth, to move to a large stack when needed.
inline void allow_depth(u32 depth) {
  if (depth > kShallowDepth) [[unlikely]]
    require_deep_stack();
}

}  // namespace shale
