// Packs small stage variables into shared locations, first fit: a float3, a float2 and a float take
// two locations, with the float in component 3 of the first.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/interface.h"

namespace shale::legalize::vulkan {

class LocationPacker {
 public:
  // Vulkan lets variables share a location only if they agree in all of these fields.
  struct Kind {
    std::string_view component_type;
    ir::Interpolation interpolation;
    u32 stream = 0;
    bool is_patch_constant = false;
    bool is_per_primitive = false;
    bool operator==(const Kind&) const = default;
  };
  struct Place {
    u32 location, component;
  };

  // Reserves `components` components in each of `count` consecutive locations. If no earlier
  // locations have room, the new ones start at `next`.
  Place place(const Kind& kind, u32 count, u32 components, u32 next) {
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
    Kind kind;
    u32 used = kComponents;  // a location that the packer did not assign counts as full
  };

  // The lowest component that is free in all of these locations, if they can take this kind.
  std::optional<u32> first_free(const Kind& kind, u32 first, u32 count) const {
    u32 used = 0;
    for (u32 at = first; at < first + count; ++at) {
      if (locations_[at].used == kComponents || locations_[at].kind != kind) return std::nullopt;
      used = std::max(used, locations_[at].used);
    }
    return used;
  }

  std::vector<Location> locations_;
};

}  // namespace shale::legalize::vulkan
