// Turns a reflect::Reflection into the structs of shale/reflection.h.
#pragma once

#include <memory>

#include "reflect/reflection.h"

struct shale_reflection;

namespace shale::api {

// The C structs point to the strings of `source`, so the returned pointer shares its ownership.
std::shared_ptr<const shale_reflection> c_reflection_of(
    std::shared_ptr<const reflect::Reflection> source);

}  // namespace shale::api
