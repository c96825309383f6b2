#pragma once

#include "base/integers.h"

// Undefined values. The executor tracks them as a memory sanitizer does: each one records its
// origin, passes that on to whatever is computed from it, and is reported only when it has an
// effect.
namespace shale::exec {

// Why a value is undefined.
enum class Cause : u8 {
  Unset,
  OutsideDomain,
  OutOfBounds,
  OutsideImage,
  InactiveLane,
  MissingNeighbour,
  NotFromVertex
};

// The site that produced an undefined value, packed with the cause. It is 0 for a defined value.
using Origin = u32;
constexpr Origin origin_at(u32 site, Cause cause) { return site << 3 | raw(cause); }
constexpr u32 site_of(Origin origin) { return origin >> 3; }
constexpr Cause cause_of(Origin origin) { return static_cast<Cause>(origin & 7); }

// The origin of a result that depends on two values.
constexpr Origin first_origin(Origin a, Origin b) { return a != 0 ? a : b; }

// One scalar of one lane.
struct TrackedValue {
  u64 bits = 0;
  Origin origin = 0;
};

}  // namespace shale::exec
