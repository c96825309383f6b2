#pragma once

#include <string>

#include "base/integers.h"

namespace shale::test {

constexpr u32 kRandomProgramLanes = 8, kRandomProgramInputs = 32, kRandomProgramOutputsPerLane = 20;

// Generates a compute shader that terminates, has no undefined behaviour and uses only exact
// arithmetic. It mixes loops, switches, early exits, aggregates, `inout` arguments and buffers that
// alias, shared memory and, if asked, wave operations under maximal reconvergence.
std::string random_program(u32 seed, bool with_waves);

}  // namespace shale::test
