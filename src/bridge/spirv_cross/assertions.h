// Keeps a failed assertion inside SPIRV-Cross from ending the process.
#pragma once

#include <functional>

namespace shale::cross {

// Runs `work`. If an assertion fails in it, this throws Refusal instead of aborting. The stack
// frames of `work` are then abandoned without running destructors, so keep large objects in the
// caller.
void contain_assertions(const std::function<void()>& work);

}  // namespace shale::cross
