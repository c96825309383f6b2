#include <optional>

#include "exec/pipelines/pipelines.h"
#include "exec/wave/lane_mask.h"

namespace shale::exec {

std::optional<u32> common_built_in(spv::BuiltIn built_in, u32 wave_size, u32 lane, u32 component) {
  const auto word_of = [&](LaneMask mask) {
    return (mask & LaneMask::first(wave_size)).word(component % 4);
  };
  switch (built_in) {
    case spv::BuiltIn::SubgroupSize: return wave_size;
    case spv::BuiltIn::SubgroupLocalInvocationId: return lane;
    case spv::BuiltIn::SubgroupEqMask: return word_of(LaneMask::of(lane));
    case spv::BuiltIn::SubgroupLtMask: return word_of(LaneMask::first(lane));
    case spv::BuiltIn::SubgroupLeMask: return word_of(LaneMask::first(lane + 1));
    case spv::BuiltIn::SubgroupGeMask: return word_of(~LaneMask::first(lane));
    case spv::BuiltIn::SubgroupGtMask: return word_of(~LaneMask::first(lane + 1));
    case spv::BuiltIn::DeviceIndex:
    case spv::BuiltIn::ViewIndex: return 0;
    default: return std::nullopt;
  }
}

}  // namespace shale::exec
