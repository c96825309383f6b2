#pragma once

#include <array>

#include "ir/types.h"

namespace shale::ir {

class Builder;

// A simpler value that is exactly what the pure instruction would give, or none. Only under
// Module::fast_math may floats differ.
Value simplify(Builder& builder, Op op, TypeId type, Values operands, u16 flags);

// The same for the parts of it that simplify_composites.cpp and simplify_vectors.cpp hold.
Value simplify_composite(Builder& builder, Op op, TypeId type, Values operands, u16 flags);
Value simplify_vector(Builder& builder, Op op, TypeId type, Values operands, u16 flags);

// What must hold of one of two operands for `simplify` to find anything, unless both are global or
// the same. Most instructions are turned away by this.
struct Trigger {
  static constexpr u64 bit_of(Op producer) { return u64{1} << raw(producer) % 64; }
  u64 producers = 0;
  u8 constant_classes = 0;
};
// By operation, for role::kOnNumbers; in rule_table.cpp.
extern const std::array<Trigger, kOpCount> kTriggers;

}  // namespace shale::ir
