#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/integers.h"

namespace shale::hlsl {

// For -pack-optimized: puts a variable into the free components of the first locations that have
// room. Vulkan lets variables share a location only if they agree in type and interpolation, so
// each has a `kind`, and only equal kinds share.
class LocationPacker {
 public:
  struct Place {
    u32 location, component;
  };

  // Takes `components` of each of `count` consecutive locations, from `next` if none have room.
  Place place(u64 kind, u32 count, u32 components, u32 next) {
    Place found{next, 0};
    for (u32 first = 0; first + count <= locations_.size() && found.location == next; ++first) {
      if (const std::optional<u32> free = first_free(kind, first, count);
          free && *free + components <= kComponents)
        found = {first, *free};
    }
    locations_.resize(std::max<size_t>(locations_.size(), found.location + count));
    std::fill_n(locations_.begin() + found.location, count,
                Location{kind, found.component + components});
    return found;
  }

 private:
  static constexpr u32 kComponents = 4;

  struct Location {
    u64 kind = 0;
    u32 used = kComponents;  // all, if it belongs to a variable that is not packed
  };

  std::optional<u32> first_free(u64 kind, u32 first, u32 count) const {
    u32 used = 0;
    for (u32 at = first; at < first + count; ++at) {
      if (locations_[at].kind != kind || locations_[at].used == kComponents) return std::nullopt;
      used = std::max(used, locations_[at].used);
    }
    return used;
  }

  std::vector<Location> locations_;
};

}  // namespace shale::hlsl
