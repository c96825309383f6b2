// An entry point's parameter or result, split into a tree of its fields. HLSL passes a stage's
// inputs and outputs as structs, while the IR has a variable for each field.
#pragma once

#include <vector>

#include "front/hlsl/check/symbols.h"
#include "ir/interface.h"

namespace shale::hlsl {

bool is_system_value(const ir::Semantic& semantic);

struct StageTree {
  bool is_leaf() const { return !type->is(Kind::Struct); }

  const Declared* declared = nullptr;  // the parameter, the field, or the function for its result
  const Type* type = nullptr;          // for one vertex
  u32 vertices = 0;               // its length, if it is an array of vertices or primitives; else 0
  u32 modifiers = 0;              // its own, and those that it inherits from the structs around it
  std::vector<StageTree*> parts;  // a struct's fields
  const Type* stream = nullptr;  // the type of the geometry shader's stream that this is written to

  // The rest is for a leaf.
  ir::Semantic semantic;
  ir::Value variable;               // none for an input that always reads as zero
  bool is_read_per_vertex = false;  // a pixel shader input with a value for each of three vertices
};

}  // namespace shale::hlsl
