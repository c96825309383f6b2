#include "front/glsl/check/call_support.h"

#include <algorithm>
#include <span>
#include <string>

#include "front/glsl/check/expressions.h"

namespace shale::glsl {

Expr* ExpectedCall::take(TypeId type) {
  Expr* argument = remaining() != 0 ? arguments_[expected_.size() + 1] : nullptr;
  expected_.push_back(type);
  if (argument != nullptr && may_convert(builder_, argument, type))
    return convert(builder_, argument, type);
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
  std::string listed = builder_.types.name_of(arguments_[0]->type);
  for (const TypeId type : expected_) listed += ", " + builder_.types.name_of(type);
  builder_.env.error({loc_, DiagnosticId::NoMatchingCall}, "no overload matches the call '{}'",
                     describe_call(builder_.types, name_, arguments_));
  builder_.env.diagnostics.note(Loc::None, "candidate: {}({})", name_, listed);
  return false;
}

Expr* ExpectedCall::refuse() {
  builder_.env.error({loc_, DiagnosticId::NoMatchingCall}, "no overload matches the call '{}'",
                     describe_call(builder_.types, name_, arguments_));
  if (!arguments_.empty())
    builder_.env.diagnostics.note(Loc::None, "'{}' does not take a '{}'", name_,
                                  builder_.types.name_of(arguments_[0]->type));
  return builder_.poison();
}

bool share_if_order_matters(ExprBuilder& builder, std::span<Expr*> arguments) {
  if (std::ranges::none_of(arguments, [](const Expr* argument) {
        return argument->has(tree::expr_flag::kHasEffects);
      }))
    return false;
  for (Expr*& argument : arguments) argument = builder.shared(argument);
  return true;
}

Expr* after_evaluating(ExprBuilder& builder, Exprs arguments, Expr* result) {
  for (auto argument = arguments.rbegin(); argument != arguments.rend(); ++argument)
    result = sequence(builder, *argument, result, result->loc);
  return result;
}

Expr* as_void(ExprBuilder& builder, Expr* expr) {
  if (!failed(expr)) expr = sequence(builder, expr, builder.uint_constant(0), expr->loc);
  if (!failed(expr)) expr->type = TypeId::Void;
  return expr;
}

Expr* sparse_operation(ExprBuilder& builder, Op op, Expr* texel, Exprs operands, Loc loc) {
  Expr* pair = builder.shared(
      builder.operation(op, builder.types.pair_of(ir::kInt, texel->type), loc, operands));
  if (failed(pair)) return pair;
  pair->precision = Precision::None;
  Expr* stored = assign(
      builder, pp::TokenKind::Assign, texel,
      builder.operation(Op::CompositeExtract, texel->type, loc, {pair, builder.literal(1)}), loc);
  return after_evaluating(
      builder, {pair, stored},
      builder.operation(Op::CompositeExtract, ir::kInt, loc, {pair, builder.literal(0)}));
}

void note_derivative(const Environment& env, ShaderInterface& shader, Loc loc) {
  if (!env.in(stages::kFrag) && shader.stage().first_derivative == Loc::None)
    shader.stage().first_derivative = loc;
}

u32 coordinate_count(ir::ImageShape shape) {
  if (shape.dim == spv::Dim::Dim1D || shape.dim == spv::Dim::Buffer) return 1;
  return shape.dim == spv::Dim::Dim3D || shape.dim == spv::Dim::Cube ? 3 : 2;
}

u32 size_count(ir::ImageShape shape) {
  return (shape.dim == spv::Dim::Cube ? 2 : coordinate_count(shape)) + (shape.arrayed ? 1 : 0);
}

}  // namespace shale::glsl
