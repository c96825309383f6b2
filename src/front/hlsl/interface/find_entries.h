// Finds the functions that are entry points, and their stages.
#pragma once

#include <string_view>
#include <vector>

#include "front/hlsl/check/checked_shader.h"
#include "front/hlsl/check/expr_factory.h"

namespace shale::hlsl {

struct Entry {
  Function* function = nullptr;
  Stage stage = Stage::Vertex;
  Function* patch_function = nullptr;  // of a hull shader
};

// The entry points that `choice` names, or else the functions that the shader marks as entry
// points. Fails if there is none.
std::vector<Entry> find_entries(ExprFactory& exprs, const CheckedShader& shader,
                                const EntryChoice& choice);

// The attribute `name` of the entry function. Fails if it has none.
const Attribute& required_attribute(ExprFactory& exprs, const Entry& entry, std::string_view name);

}  // namespace shale::hlsl
