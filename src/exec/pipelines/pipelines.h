#pragma once

#include <optional>

#include "exec/run_state.h"

// The kinds of pipeline. Each one creates waves, sets their inputs, handles their requests
// (exec/wave/requests.h) and collects their outputs.
namespace shale::exec {

void run_dispatch(Run& run);
void run_draw(Run& run);

// Returns one component of a built-in input that means the same in every stage, such as
// SubgroupSize. Returns nothing for any other built-in.
std::optional<u32> common_built_in(spv::BuiltIn built_in, u32 wave_size, u32 lane, u32 component);

}  // namespace shale::exec
