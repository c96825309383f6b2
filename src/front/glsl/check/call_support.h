#pragma once

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"

// What the built-in functions share.
namespace shale::glsl {

// The parameters that a call must have, where its first argument decides them.
class ExpectedCall {
 public:
  ExpectedCall(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc)
      : builder_(builder), name_(name), arguments_(arguments), loc_(loc) {}

  // The next argument as a `type`; null if it is missing or of a wrong type.
  Expr* take(TypeId type);
  Expr* take_output(TypeId type);
  // The same, but it need not be there.
  Expr* take_optional(TypeId type) { return remaining() != 0 ? take(type) : nullptr; }
  u32 remaining() const {
    return size32(arguments_) - std::min(expected_.size() + 1, size32(arguments_));
  }
  // Whether all matched; reports it if not.
  bool finish();
  // For a first argument that the function does not take.
  Expr* refuse();

 private:
  ExprBuilder& builder_;
  std::string_view name_;
  Exprs arguments_;  // the first is not taken: it decides the rest
  Loc loc_;
  SmallVector<TypeId> expected_;
  bool matched_ = true;
};

// What a sparse operation gives: `texel` is assigned, and the result is the residency code.
Expr* sparse_operation(ExprBuilder& builder, Op op, Expr* texel, Exprs operands, Loc loc);
// For an operation that takes its operands in another order than the call. If that could matter,
// makes the arguments Shared and says so; the operation must then go through `after_evaluating`.
bool share_if_order_matters(ExprBuilder& builder, std::span<Expr*> arguments);
Expr* after_evaluating(ExprBuilder& builder, Exprs arguments, Expr* result);
// Evaluates `expr` and gives nothing.
Expr* as_void(ExprBuilder& builder, Expr* expr);
void note_derivative(const Environment& env, ShaderInterface& shader, Loc loc);
// How many coordinates an image has, less any layer; and how many sizes, with the layers.
u32 coordinate_count(ir::ImageShape shape);
u32 size_count(ir::ImageShape shape);

}  // namespace shale::glsl
