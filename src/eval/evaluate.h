#pragma once

#include <array>
#include <span>

#include "eval/scalar.h"
#include "ops/ops.h"

// What each operation computes, on bit patterns. Constant expressions, constant folding, trip
// counts and the executor all use this code, so they cannot disagree. The results have the same
// bits with every compiler, C library and processor.
namespace shale::eval {

// How far a result can be trusted, from best to worst.
enum class Status : u8 {
  Defined,
  UndefinedValue,      // the result holds some value, but a GPU may give another
  UndefinedBehaviour,  // the result holds some value, but a GPU may do anything, even crash
  NotEvaluated,
};

// One scalar with its type.
struct Lane {
  Scalar scalar = Scalar::None;
  u64 bits = 0;
};

// A scalar, a vector, or a matrix in column-major order.
struct Numbers {
  static constexpr u32 kCapacity = 16;
  u32 size() const { return rows * columns; }

  Scalar scalar = Scalar::None;
  u32 rows = 1;
  u32 columns = 1;
  std::array<u64, kCapacity> bits;
};

// Computes one component of a component-wise operation. The caller sets `result.scalar`.
Status evaluate_lane(Op op, std::span<const Lane> operands, Lane& result);

// Computes one component of an operation with two results, such as IAddCarry or Frexp. The caller
// sets the scalar types of the results. `a` and `b` have the type of the first result.
Status evaluate_pair(Op op, u64 a, u64 b, std::span<Lane, 2> results);

// Converts to `format` with an explicit rounding mode. With `saturates`, an overflow gives the
// largest finite number.
u64 narrow_float(double value, Scalar format, spv::FPRoundingMode mode, bool saturates);

// Whether `op` mixes components, so that only `evaluate` can compute it and `evaluate_lane` cannot.
bool combines_components(Op op);

// Computes any operation on numbers. The caller sets the shape and the scalar type of `result`.
Status evaluate(Op op, std::span<const Numbers> operands, Numbers& result);

}  // namespace shale::eval
