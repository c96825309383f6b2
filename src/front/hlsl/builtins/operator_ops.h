#pragma once

#include <array>

#include "front/hlsl/builtins/intrinsic_op.h"

// The rows for HLSL's operators and conversions that take more than one instruction. Where a row
// needs data in its node, the comment starts with the type of that data.
namespace shale::hlsl {

// Op: applies the instruction to each row of a matrix. SRem also comes here for vectors.
extern const IntrinsicOp kByRows;
// Op: a shift that uses only the low bits of its count.
extern const IntrinsicOp kShift;
// Chooses for each component, without short-circuit evaluation.
extern const IntrinsicOp kSelect;

// Converts between numeric types, which may splat a scalar or drop components.
extern const IntrinsicOp kConvertNumbers;
// Fills every leaf of an aggregate with one scalar, as in `(Light)0.5`.
extern const IntrinsicOp kFillWithScalar;
// Fills any type with the first leaves of the operands, as a cast or an initializer list does.
extern const IntrinsicOp kFillWithLeaves;
// A view of a place as another type, for a cast that is assigned to.
extern const IntrinsicOp kConvertedPlace;

// const Field*: a view of one bit-field in its word.
extern const IntrinsicOp kBitField;
// const tree::Expr*: what that View, of the type of its own operand, holds after it is assigned the
// operand of this node. For a bit-field that is the value without its high bits.
extern const IntrinsicOp kValueAsStored;

// The elements that a swizzle such as `._m00_m11` picks.
struct MatrixSwizzle {
  const Type* matrix = nullptr;
  std::array<u8, 4> rows{}, columns{};
};
// MatrixSwizzle: reads the elements from a matrix value.
extern const IntrinsicOp kMatrixSwizzle;
// MatrixSwizzle: a place. The operand is the address of the matrix.
extern const IntrinsicOp kMatrixSwizzlePlace;

// Values: the position of the operand among these constants, or their count if it is none of them.
extern const IntrinsicOp kPositionAmong;
// Copies the operand into a new variable, and gives the address of that.
extern const IntrinsicOp kTemporaryCopy;
extern const IntrinsicOp kUndefined;

}  // namespace shale::hlsl
