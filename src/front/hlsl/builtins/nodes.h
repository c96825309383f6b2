#pragma once

#include <span>
#include <string>

#include "front/hlsl/builtins/intrinsic_op.h"
#include "front/hlsl/check/expr_factory.h"

// How the checker makes the nodes that point to an IntrinsicOp.
namespace shale::hlsl {

// A trivially copyable value that a node stores a copy of. Any pointers in it must refer to data
// that is immutable once checking is over.
struct NodeData {
  NodeData() = default;
  template <class Data>
  NodeData(const Data& data) : bytes(std::as_bytes(std::span(&data, 1))) {
    static_assert(std::is_trivially_copyable_v<Data> && alignof(Data) <= 8);
  }

  std::span<const std::byte> bytes;
};

// Applies `op` to the operands. The result is a Constant if `op` has no effects and folds.
TypedExpr intrinsic_node(ExprFactory& exprs, const IntrinsicOp& op, const Type* type, Loc loc,
                         TypedExprs operands, NodeData data = {});
// A node that can be assigned to although it has no address, such as a texel.
TypedExpr intrinsic_place(ExprFactory& exprs, const IntrinsicOp& op, const Type* type, Loc loc,
                          TypedExprs operands, NodeData data = {});
// A view of `viewed` as another type, or of a bit-field in it. It is writable if `viewed` is.
TypedExpr intrinsic_view(ExprFactory& exprs, const IntrinsicOp& op, const Type* type, Loc loc,
                         const TypedExpr& viewed, NodeData data = {});

// `value` marked as non-uniform, as NonUniformResourceIndex marks it.
TypedExpr mark_non_uniform(ExprFactory& exprs, const TypedExpr& value, Loc loc);

// A node that reports `message` if it is lowered, which happens only if an entry point can reach
// it. `effects` is Varies or Writes. With Writes, the node is kept even if its result is unused.
TypedExpr error_if_reached(ExprFactory& exprs, const Type* type, Loc loc, DiagnosticId id,
                           const std::string& message, Effects effects);

}  // namespace shale::hlsl
