#include "front/glsl/check/call_support.h"

#include <algorithm>

#include "front/glsl/check/expressions.h"

namespace shale::glsl {

Expr* ExpectedCall::take(TypeId type) {
  Expr* argument = remaining() != 0 ? arguments_[expected_.size() + 1] : nullptr;
  expected_.push_back(type);
  if (argument != nullptr && may_convert(context_, argument, type))
    return convert(context_, argument, type);
  matched_ = false;
  return nullptr;
}

Expr* ExpectedCall::take_output(TypeId type) {
  Expr* argument = remaining() != 0 ? arguments_[expected_.size() + 1] : nullptr;
  expected_.push_back(type);
  matched_ = matched_ && argument != nullptr && argument->type == type;
  return argument;
}

bool ExpectedCall::finish() {
  if (matched_ && remaining() == 0) return true;
  std::string listed = context_.name_of(arguments_[0]->type);
  for (const TypeId type : expected_) listed += ", " + context_.name_of(type);
  context_.fail(loc_, "no overload matches the call '{}'",
                describe_call(context_, name_, arguments_));
  context_.diagnostics.note(Loc::None, "candidate: {}({})", name_, listed);
  return false;
}

Expr* ExpectedCall::refuse() {
  context_.fail(loc_, "no overload matches the call '{}'",
                describe_call(context_, name_, arguments_));
  if (!arguments_.empty())
    context_.diagnostics.note(Loc::None, "'{}' does not take a '{}'", name_,
                              context_.name_of(arguments_[0]->type));
  return context_.error_expr;
}

bool share_if_order_matters(Context& context, std::span<Expr*> arguments) {
  if (std::ranges::none_of(arguments, [](const Expr* argument) {
        return argument->has(tree::expr_flag::kHasEffects);
      }))
    return false;
  for (Expr*& argument : arguments) argument = context.shared(argument);
  return true;
}

Expr* after_evaluating(Context& context, Exprs arguments, Expr* result) {
  for (auto argument = arguments.rbegin(); argument != arguments.rend(); ++argument)
    result = sequence(context, *argument, result, result->loc);
  return result;
}

Expr* as_void(Context& context, Expr* expr) {
  if (!failed(expr)) expr = sequence(context, expr, context.uint_constant(0), expr->loc);
  if (!failed(expr)) expr->type = TypeId::Void;
  return expr;
}

TypeId pair_type(Context& context, TypeId first, TypeId second) {
  TypeId& pair = context.pair_types[pair_key(raw(first), raw(second))];
  if (pair == TypeId::None) {
    pair = context.types.add_struct("ResType");
    context.types.struct_of(pair).members = {{"first", first, 0, {}}, {"second", second, 0, {}}};
    context.types.complete_struct(pair);
  }
  return pair;
}

Expr* sparse_operation(Context& context, Op op, Expr* texel, Exprs operands, Loc loc) {
  Expr* pair = context.shared(
      context.operation(op, pair_type(context, ir::kInt, texel->type), loc, operands));
  if (failed(pair)) return pair;
  pair->precision = Precision::None;
  Expr* stored = assign(
      context, pp::TokenKind::Assign, texel,
      context.operation(Op::CompositeExtract, texel->type, loc, {pair, context.literal(1)}), loc);
  return after_evaluating(
      context, {pair, stored},
      context.operation(Op::CompositeExtract, ir::kInt, loc, {pair, context.literal(0)}));
}

void note_derivative(Context& context, Loc loc) {
  if (!context.language.in(stages::kFrag) && context.stage.first_derivative == Loc::None)
    context.stage.first_derivative = loc;
}

u32 coordinate_count(ir::ImageShape shape) {
  if (shape.dim == spv::Dim::Dim1D || shape.dim == spv::Dim::Buffer) return 1;
  return shape.dim == spv::Dim::Dim3D || shape.dim == spv::Dim::Cube ? 3 : 2;
}

u32 size_count(ir::ImageShape shape) {
  return (shape.dim == spv::Dim::Cube ? 2 : coordinate_count(shape)) + (shape.arrayed ? 1 : 0);
}

}  // namespace shale::glsl
