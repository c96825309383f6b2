// Helpers for the built-in functions that are checked by code instead of by a signature.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"

namespace shale::glsl {

// Matches the arguments of a call whose first argument, such as a sampler, decides the other
// parameters. The caller takes the other arguments in order, and then calls `finish`. If any did
// not match, the error lists the parameters that were expected.
class ExpectedCall {
 public:
  ExpectedCall(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc)
      : builder_(builder), name_(name), arguments_(arguments), loc_(loc) {}

  // Gives the next argument converted to `type`, or null if it is missing or does not convert.
  Expr* take(TypeId type);
  Expr* take_output(TypeId type);
  // Like `take`, but a missing argument is not an error.
  Expr* take_optional(TypeId type) { return remaining() != 0 ? take(type) : nullptr; }
  u32 remaining() const {
    return size32(arguments_) - std::min(expected_.size() + 1, size32(arguments_));
  }
  // Tells whether every argument matched and none is left over, and reports an error if not.
  bool finish();
  // Reports that the function does not take the first argument.
  Expr* refuse();

 private:
  ExprBuilder& builder_;
  std::string_view name_;
  Exprs arguments_;  // `take` starts at the second argument
  Loc loc_;
  SmallVector<TypeId> expected_;
  bool matched_ = true;
};

// Makes a sparse texture operation, which stores the texel in `texel` and gives the residency code.
Expr* sparse_operation(ExprBuilder& builder, Op op, Expr* texel, Exprs operands, Loc loc);
// Keeps the order of side effects where an operation takes its operands in another order than the
// call. If any argument has side effects, this wraps them all with ExprBuilder::shared and gives
// true. The caller must then pass its result through `after_evaluating`.
bool share_if_order_matters(ExprBuilder& builder, std::span<Expr*> arguments);
Expr* after_evaluating(ExprBuilder& builder, Exprs arguments, Expr* result);
// Wraps `expr` in a node of type void, which evaluates it only for its side effects.
Expr* as_void(ExprBuilder& builder, Expr* expr);
// Outside a fragment shader, records that the stage must declare derivative groups.
void note_derivative(const Environment& env, ShaderInterface& shader, Loc loc);
// The number of coordinates of an image, not counting the array layer.
u32 coordinate_count(ir::ImageShape shape);
// The number of components in the size of an image, including the layer count of an array.
u32 size_count(ir::ImageShape shape);

}  // namespace shale::glsl
