#pragma once

#include "front/glsl/check/context.h"

// What the built-in functions share.
namespace shale::glsl {

// The parameters that a call must have, where its first argument decides them.
class ExpectedCall {
 public:
  ExpectedCall(Context& context, std::string_view name, Exprs arguments, Loc loc)
      : context_(context), name_(name), arguments_(arguments), loc_(loc) {}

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
  Context& context_;
  std::string_view name_;
  Exprs arguments_;  // the first is not taken: it decides the rest
  Loc loc_;
  SmallVector<TypeId> expected_;
  bool matched_ = true;
};

// What a sparse operation gives: `texel` is assigned, and the result is the residency code.
Expr* sparse_operation(Context& context, Op op, Expr* texel, Exprs operands, Loc loc);
// For an operation that takes its operands in another order than the call. If that could matter,
// makes the arguments Shared and says so; the operation must then go through `after_evaluating`.
bool share_if_order_matters(Context& context, std::span<Expr*> arguments);
Expr* after_evaluating(Context& context, Exprs arguments, Expr* result);
// Evaluates `expr` and gives nothing.
Expr* as_void(Context& context, Expr* expr);
// The type of an operation that gives two values.
TypeId pair_type(Context& context, TypeId first, TypeId second);
void note_derivative(Context& context, Loc loc);
// How many coordinates an image has, less any layer; and how many sizes, with the layers.
u32 coordinate_count(ir::ImageShape shape);
u32 size_count(ir::ImageShape shape);

}  // namespace shale::glsl
