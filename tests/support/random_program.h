#pragma once

#include <string>

#include "base/integers.h"

namespace shale::test {

constexpr u32 kRandomProgramLanes = 8, kRandomProgramInputs = 32, kRandomProgramOutputsPerLane = 20;

// A compute shader with no undefined behaviour, in exact arithmetic only, that always ends. It
// mixes loops, switches, early exits, aggregates, `inout` arguments and buffers that alias, shared
// memory and, if asked, wave operations under maximal reconvergence.
std::string random_program(u32 seed, bool with_waves);

}  // namespace shale::test
