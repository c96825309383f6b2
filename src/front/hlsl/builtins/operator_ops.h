#pragma once

#include <array>

#include "front/hlsl/builtins/intrinsic_op.h"

// The IntrinsicOps of the operators and conversions that take more than one instruction. Where the
// node needs data (see NodeData), the comment starts with the type of that data, as in "Op:".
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
// const tree::Expr*: the value that this View has after the node's operand is assigned to it. For a
// bit-field, that is the operand without its high bits. The View must have its own operand's type.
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
// Copies the operand into a new variable, and gives the variable's address.
extern const IntrinsicOp kTemporaryCopy;
extern const IntrinsicOp kUndefined;

}  // namespace shale::hlsl
