#pragma once

#include <algorithm>
#include <span>
#include <variant>

#include "exec/wave/lane_mask.h"

// What a wave asks of its scheduler. A wave knows nothing of other waves or of the pipeline around
// it. It runs until it needs something from them, and then returns one of these requests. Each kind
// of pipeline in exec/pipelines serves the requests in its own way, and then resumes the wave.
namespace shale::exec {

// The shader has ended, and its outputs can be read.
struct WaveFinished {};

// The wave has run many atomic operations. It may be spinning on a lock that another wave holds.
struct YieldRequest {};

// The wave has reached a barrier for its whole work group.
struct BarrierRequest {
  // Whether both waves are at the same barrier, and came there through the same calls.
  bool meets(const BarrierRequest& other) const {
    return site == other.site && std::ranges::equal(calls, other.calls);
  }

  u32 site;
  std::span<const u32> calls;  // valid until the wave is resumed
  LaneMask arrived, absent;
};

using WaveRequest = std::variant<WaveFinished, YieldRequest, BarrierRequest>;

}  // namespace shale::exec
