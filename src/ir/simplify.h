#pragma once

#include <array>

#include "ir/types.h"

// Peephole simplification of one instruction, which the builder tries before it emits it.
namespace shale::ir {

class Builder;

// Gives a simpler value that equals the result of a pure instruction, or none. Floats may differ
// only if the builder's settings allow fast math.
Value simplify(Builder& builder, Op op, TypeId type, Values operands, u16 flags);

// The parts of `simplify` that are in simplify_composites.cpp and simplify_vectors.cpp.
Value simplify_composite(Builder& builder, Op op, TypeId type, Values operands, u16 flags);
Value simplify_vector(Builder& builder, Op op, TypeId type, Values operands, u16 flags);

// A quick filter for instructions with two operands. Unless both are globals or they are the same
// value, `simplify` can find something only if one operand comes from one of the `producers`, or is
// a constant of one of the `constant_classes`.
struct Trigger {
  static constexpr u64 bit_of(Op producer) { return u64{1} << raw(producer) % 64; }
  u64 producers = 0;
  u8 constant_classes = 0;
};
// Indexed by operation, and valid for those with role::kPureArithmetic. rule_table.cpp derives it
// from the rules.
extern const std::array<Trigger, kOpCount> kTriggers;

}  // namespace shale::ir
