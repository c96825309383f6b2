#pragma once

#include <span>
#include <string_view>

#include "ir/types.h"

// The constant tables that generate_signatures.py makes from a language's definition file.
namespace shale::builtins {

// One operand of the operation that a built-in function becomes.
struct OperandRecipe {
  enum class Kind : u8 {
    Argument,
    Splat,
    Address,
    BoolAsUint,
    // The variable at the location that an argument gives.
    RayPayload,
    CallableData,
    HitObjectAttribute,
    // Those that are made from no argument.
    Uint,
    Literal,
    DeviceScope
  };
  Kind kind;
  u16 number;  // an argument's position, or the value
};

struct Overload {
  static constexpr u32 kMostParameters = 15;
  static constexpr u32 kResult = kMostParameters;  // its place in `any_length_mask`

  ir::TypeId parameter(u32 index) const { return ir::TypeId{parameters[index]}; }
  static bool has(u16 mask, u32 index) { return (mask >> index & 1) != 0; }

  u8 result;  // these are fixed type ids
  u8 count;
  u8 parameters[kMostParameters];
  u8 condition;  // an index among the definition file's `when` lines
  u8 form;       // the language's own; 0 for an operation with no more checks
  u8 recipe_count;
  u16 first_recipe;
  u16 out_mask;
  u16 reference_mask;
  u16 constant_mask;
  u16 any_length_mask;  // the types that are vectors of whatever length the call has
  Op op;
};

struct FunctionRow {
  std::string_view name;
  u16 first_overload;
  u16 count;
};

}  // namespace shale::builtins
