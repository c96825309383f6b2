#pragma once

#include <array>
#include <span>

#include "eval/scalar.h"
#include "ops/ops.h"

// What each operation computes, on bit patterns. Constant expressions, folding and trip counts
// all come here, so they cannot disagree.
namespace shale::eval {

// From best to worst.
enum class Status : u8 {
  Defined,
  UndefinedValue,      // the result holds some value, but a GPU may give another
  UndefinedBehaviour,  // likewise, and a GPU may do anything
  NotEvaluated,
};

struct Lane {
  Scalar scalar = Scalar::None;
  u64 bits = 0;
};

// A scalar, a vector or a matrix by columns.
struct Numbers {
  static constexpr u32 kCapacity = 16;
  u32 size() const { return rows * columns; }

  Scalar scalar = Scalar::None;
  u32 rows = 1;
  u32 columns = 1;
  std::array<u64, kCapacity> bits;
};

// One component of an operation that works component by component. `result.scalar` is given.
Status evaluate_lane(Op op, std::span<const Lane> operands, Lane& result);

// One component of an operation with two results, such as IAddCarry and Frexp. Their scalars are
// given, and the operands have that of the first.
Status evaluate_pair(Op op, u64 a, u64 b, std::span<Lane, 2> results);

// A conversion that says how it rounds, and whether it stops at the largest finite number.
u64 narrow_float(double value, Scalar format, spv::FPRoundingMode mode, bool saturates);

// Whether it needs `evaluate`, not `evaluate_lane`.
bool combines_components(Op op);

// Any operation on numbers. The shape and scalar of `result` are given.
Status evaluate(Op op, std::span<const Numbers> operands, Numbers& result);

}  // namespace shale::eval
