#pragma once

#include "base/text.h"
#include "front/hlsl/check/symbols.h"

namespace shale::hlsl {

// As in `TEXCOORD3`.
struct Semantic {
  bool is_system_value() const { return name.size() > 3 && lower_case(name.substr(0, 3)) == "sv_"; }
  std::string text() const {
    return index == 0 ? std::string(written) : formatted("{}{}", name, index);
  }

  std::string_view written;
  std::string_view name;
  u32 index = 0;
};

// An entry point's parameter or result, with its structs taken apart. Each leaf has a variable.
struct StageTree {
  bool is_leaf() const { return !type->is(Kind::Struct); }

  const Declared* declared = nullptr;
  const Type* type = nullptr;  // of one vertex
  u32 vertices = 0;            // if there is one for each vertex or primitive
  u32 modifiers = 0;           // with those of the structs around it
  std::vector<StageTree*> parts;
  const Type* stream = nullptr;

  Semantic semantic;
  ir::Value variable;
  bool is_by_vertex = false;  // a pixel's input, whose variable has the triangle's three values
  // A built-in has a type of its own. The leaf's scalars are then the variable's, from `offset` on.
  bool is_built_in = false;
  u32 offset = 0;
  enum class Change : u8 { None, NegateY, InvertW, Subtract } change = Change::None;
  ir::Value subtracted;  // a variable
};

}  // namespace shale::hlsl
