// The numbers that glslc's and glslang's settings add to bindings, by the class of the resource.
#pragma once

#include <optional>
#include <vector>

#include "target/stage.h"

namespace shale::target {

// The classes of resources that glslang shifts separately.
enum class BindingClass : u8 {
  Sampler,
  Texture,
  Image,
  UniformBuffer,
  StorageBuffer,
  CombinedSampler,
  AccelerationStructure,
  UnorderedAccess,  // only with `BindingBases::by_register_class`
  Other,
};

// A base is added to an explicit binding. For a resource that has no binding, the search for a free
// one starts at the base.
struct BindingBases {
  struct Base {
    BindingClass resources;
    u32 amount;
    std::optional<Stage> stage = {};  // none for every stage
    std::optional<u32> set = {};      // none for every set
  };

  // The base for a resource. A base for a specific set overrides a base for all sets. Otherwise the
  // last match wins.
  u32 of(BindingClass resource, bool is_writable, std::optional<Stage> stage, u32 set) const {
    if (by_register_class && resource == BindingClass::Image)
      resource = is_writable ? BindingClass::UnorderedAccess : BindingClass::Other;
    if (by_register_class && resource == BindingClass::StorageBuffer)
      resource = is_writable ? BindingClass::UnorderedAccess : BindingClass::Texture;
    const Base* best = nullptr;
    for (const Base& base : given) {
      const bool applies = base.resources == resource && (!base.stage || base.stage == stage) &&
                           base.set.value_or(set) == set;
      if (applies && (best == nullptr || base.set || !best->set)) best = &base;
    }
    return best != nullptr ? best->amount : 0;
  }

  std::vector<Base> given;
  bool by_register_class = false;  // images and storage buffers count as Direct3D's SRVs and UAVs
};

}  // namespace shale::target
