#include "front/glsl/check/expr_builder.h"

#include <algorithm>

#include "front/common/depth.h"
#include "front/glsl/builtins/long_vectors.h"

namespace shale::glsl {

namespace expr_flag = tree::expr_flag;
namespace holds = ir::holds;

bool ExprBuilder::check_readable(const Expr& expr) const {
  const Type type = types[expr.type];
  if (type.has(holds::kRuntimeArray)) {
    env.error(expr.loc, "an array with no size can only be indexed");
  } else if ((expr.memory & ir::memory::kWriteOnly) != 0 && !type.has(holds::kDescriptor)) {
    env.error(expr.loc, "this is writeonly{}, so it cannot be read",
              env.in(stages::kMesh) ? " or an output of a mesh shader" : "");
  } else if (type.is_aggregate() && type.has(module.storage_only)) {
    types.require_arithmetic(expr.type, expr.loc);
  } else {
    return true;
  }
  return false;
}

Expr* ExprBuilder::link_operands(Expr* expr, Exprs operands) {
  const ExprKind kind = expr->kind;
  expr->count = static_cast<u16>(operands.size());
  // glslc lets a compound assignment such as `|=` update a writeonly member, and shaders rely on
  // that.
  const auto reads_first = [&] {
    return kind >= ExprKind::Operation && kind != ExprKind::Assign &&
           (kind != ExprKind::Update || env.in(stages::kMesh));
  };
  u32 depth = 0;
  for (u32 i = 0; i < operands.size(); ++i) {
    Expr& operand = *(expr->operands()[i] = operands[i]);
    expr->flags |= operand.flags & expr_flag::kInherited;
    expr->precision = std::max(expr->precision, operand.precision);
    depth =
        std::max(depth, operand.depth +
                            (i == 0 && chains_left(kind) && chains_left(operand.kind) ? 0U : 1U));
    const bool may_be_unreadable = operand.memory != 0 || operand.type >= TypeId::FirstInterned;
    if (may_be_unreadable && (i != 0 || reads_first()) && kind != ExprKind::Call &&
        !check_readable(operand))
      return poison_;
  }
  if (depth > kShallowDepth) tree::check_depth(depth, expr->loc, env.diagnostics);
  expr->depth = static_cast<u16>(depth);
  return expr;
}

Expr* ExprBuilder::operation(Op op, TypeId type, Loc loc, Exprs operands) {
  Expr* expr = make(ExprKind::Operation, type, loc, operands);
  if (failed(expr)) return expr;
  expr->op = op;
  const Effect effect = traits(op).effect;
  if (effect == Effect::Pure) return fold(expr);
  expr->flags |= expr_flag::kVaries | (effect == Effect::Writes ? expr_flag::kHasEffects : 0);
  return expr;
}

Expr* ExprBuilder::fold(Expr* expr) {
  if (expr->has(expr_flag::kVaries) || expr->count == 0) return expr;
  if (!std::ranges::all_of(expr->operands(),
                           [](const Expr* operand) { return operand->is(ExprKind::Constant); }))
    return expr;
  const bool is_long = env.has(kAnyLongVectors) && computes_on_long_vectors(types, *expr);
  if (const ir::Value value =
          is_long ? fold_by_component(*this, *expr) : evaluator_.evaluate(*expr)) {
    expr->kind = ExprKind::Constant;
    expr->op = Op::Nop;
    expr->value = value;
    expr->count = expr->depth = 0;
  }
  return expr;
}

tree::Stmt* ExprBuilder::make_stmt(tree::StmtKind kind, Loc loc) {
  auto* stmt = arena_.make<tree::Stmt>();
  stmt->kind = kind;
  stmt->loc = loc;
  return stmt;
}

std::optional<i64> ExprBuilder::integer_value(const Expr* expr, std::string_view what) const {
  if (failed(expr)) return std::nullopt;
  const Type type = types.of(expr);
  if (is_constant(expr) && type.is(TypeKind::Scalar) && is_integer(type.scalar))
    return module.integer_of(expr->value);
  const bool specialized = expr->is(ExprKind::Constant) && !is_constant(expr);
  env.error(expr->loc, "{} must be a constant integer{}", what,
            specialized ? ", and not a specialization constant" : "");
  return std::nullopt;
}

}  // namespace shale::glsl
