// The signatures of built-in functions, as constant tables that generate_signatures.py makes from a
// language's definition file.
#pragma once

#include <span>
#include <string_view>

#include "ir/types.h"

namespace shale::builtins {

// How to make one operand of the operation that a built-in function becomes. The kinds are
// explained under OPERANDS in glsl/builtins/functions.def.
struct OperandRecipe {
  enum class Kind : u8 {
    Argument,
    Splat,
    Address,
    BoolAsUint,
    // The argument is a `layout(location)` number, and the operand is that variable's address.
    RayPayload,
    CallableData,
    HitObjectAttribute,
    // These three use no argument.
    Uint,
    Literal,
    DeviceScope
  };
  Kind kind;
  u16 number;  // the position of the argument, or the value of a Uint or a Literal
};

struct Overload {
  static constexpr u32 kMostParameters = 15;
  // The bit of `any_length_mask` that stands for the result.
  static constexpr u32 kResult = kMostParameters;

  ir::TypeId parameter(u32 index) const { return ir::TypeId{parameters[index]}; }
  static bool has(u16 mask, u32 index) { return (mask >> index & 1) != 0; }

  u8 result;  // a TypeId, like each of `parameters`; only fixed ids occur, which fit a byte
  u8 count;
  u8 parameters[kMostParameters];
  u8 condition;  // an index among the definition file's `when` lines
  u8 form;       // the language's own enum of special cases; 0 for a plain operation
  u8 recipe_count;
  u16 first_recipe;
  // Each mask has a bit for each parameter: is it `out`, `ref` or `const` in the definition file?
  u16 out_mask;
  u16 reference_mask;
  u16 constant_mask;
  u16 any_length_mask;  // the types that grow to the length of a long vector in the call
  Op op;
};

struct FunctionRow {
  std::string_view name;
  u16 first_overload;
  u16 count;
};

}  // namespace shale::builtins
