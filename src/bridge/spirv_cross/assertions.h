#pragma once

#include <functional>

namespace shale::cross {

// Runs `work`, and throws Refusal in place of aborting if an assertion fails in it. The frames of
// `work` are not unwound, so it should keep what is large in the caller's.
void contain_assertions(const std::function<void()>& work);

}  // namespace shale::cross
