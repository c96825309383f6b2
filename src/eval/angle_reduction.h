#pragma once

#include "base/integers.h"
#include "eval/double_double.h"

// Range reduction for sine and cosine.
namespace shale::eval {

constexpr DoubleDouble kHalfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

// The angle `quadrant * pi/2 + rest`, with `rest` between -pi/4 and pi/4.
template <class Real>
struct ReducedAngle {
  u32 quadrant;  // only its two low bits count
  Real rest;
};

// Reduces a finite angle that is not negative. However large the angle is, and however close to a
// multiple of pi/2, `rest` is accurate to about 100 bits.
ReducedAngle<DoubleDouble> reduce_angle_exactly(double angle);

}  // namespace shale::eval
