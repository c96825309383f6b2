#pragma once

#include "exec/wave/address_space.h"
#include "exec/wave/registers.h"

// Operations across a quad: four consecutive lanes that stand for 2x2 pixels. Bit 0 of a lane's
// number is its x within the quad, and bit 1 is its y.
namespace shale::exec {

// Runs DPdx, DPdy or Fwidth, fine or coarse.
void run_derivative(const Operation& operation, LaneMask active, Registers& registers,
                    const FaultReporter& reporter);

// Runs InterpolateAtCentroid, InterpolateAtSample or InterpolateAtOffset.
void run_interpolation(const Operation& operation, LaneMask active, Registers& registers,
                       AddressSpace& space);

}  // namespace shale::exec
