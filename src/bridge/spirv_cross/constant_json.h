#pragma once

#include <nlohmann/json.hpp>

#include "ir/module.h"

namespace shale::cross {

// A vector, a matrix or an array is a list of its parts, and a struct an object. An infinity or a
// NaN, which JSON lacks, is the string "inf", "-inf" or "nan".
nlohmann::ordered_json constant_as_json(const ir::Module& module, ir::Value constant);

}  // namespace shale::cross
