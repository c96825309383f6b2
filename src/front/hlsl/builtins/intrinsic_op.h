#pragma once

#include <string_view>

#include "front/common/tree.h"
#include "front/hlsl/check/types.h"

// An HLSL operation that takes more than one IR instruction is an Intrinsic or a View node in the
// tree. The node points to its "row", an IntrinsicOp in a constant table, and holds plain data.
// Nothing in the node refers to the checker, so the tree can be lowered after the checker is gone.
namespace shale::hlsl {

using ir::Value;
using ir::Values;
using ir::ValueVector;

class Emitter;

// What an operation does besides computing its result.
enum class Effects : u8 {
  None = 0,                           // it is folded if its operands are constants
  Varies = tree::expr_flag::kVaries,  // it depends on memory or on the invocation
  Writes = Varies | tree::expr_flag::kHasEffects,
  MayExit = Writes | tree::expr_flag::kHasCall,  // it may end the invocation
};

struct IntrinsicOp {
  // Emits the node that `e` stands for, given the values of its operands. Returns no value if the
  // node's type is void.
  using Lower = Value (*)(Emitter& e, Values operands);
  // Assigns `value` to a node that is a place. For a View, returns the new value of its operand.
  using Assign = Value (*)(Emitter& e, Values operands, Value value);

  // The name is the word of `text` before its parameters or template parameters.
  constexpr IntrinsicOp(std::string_view text, Effects does, Lower lower_with,
                        Assign assign_with = nullptr)
      : signature(text), lower(lower_with), assign(assign_with), effects(does) {
    name = text.substr(0, text.find_first_of("(<"));
    name.remove_prefix(name.rfind(' ') + 1);
  }

  std::string_view name;
  std::string_view signature;
  Lower lower;
  Assign assign;  // null unless the node can be assigned to
  Effects effects;
  // Parameters for the check and lowering functions that several rows share: an instruction, and a
  // number whose meaning depends on the function.
  Op op = Op::Nop;
  u32 detail = 0;
};

// What tree::Expr::intrinsic points to.
struct IntrinsicNode final : tree::IntrinsicNode {
  // `Data` must be the type that the node was made with.
  template <class Data>
  const Data& data() const {
    return *static_cast<const Data*>(own_data);
  }

  const IntrinsicOp* op = nullptr;
  const Type* type = nullptr;
  const Type* const* operand_types = nullptr;
  const void* own_data = nullptr;
};

// `expr` must be an Intrinsic or a View.
inline const IntrinsicNode& node_of(const tree::Expr& expr) {
  return *static_cast<const IntrinsicNode*>(expr.intrinsic);
}

// Whether `expr` is a node of the operation `op`.
inline bool is_node_of(const tree::Expr& expr, const IntrinsicOp& op) {
  return (expr.is(tree::ExprKind::Intrinsic) || expr.is(tree::ExprKind::View)) &&
         node_of(expr).op == &op;
}

}  // namespace shale::hlsl
