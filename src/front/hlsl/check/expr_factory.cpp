#include "front/hlsl/check/expr_factory.h"

#include <algorithm>
#include <cstdint>
#include <new>

#include "front/common/depth.h"

namespace shale::hlsl {

namespace expr_flag = tree::expr_flag;

TypedExpr ExprFactory::make(ExprKind kind, const Type* type, Loc loc, TypedExprs operands) {
  if (operands.size() > limits::kConstituents)
    fail({loc, DiagnosticId::Limit}, "this has more than {} values", limits::kConstituents);
  auto* expr = new (arena.allocate(sizeof(Expr) + operands.size() * sizeof(void*))) Expr();
  expr->kind = kind;
  expr->type = type->ir;
  expr->loc = loc;
  expr->count = static_cast<u16>(operands.size());
  if (type->is_numeric() && is_min_precision(type->base)) expr->precision = tree::Precision::Medium;
  u32 depth = 0;
  for (u32 i = 0; i < operands.size(); ++i) {
    Expr& operand = *(expr->operands()[i] = operands[i].node);
    expr->flags |= operand.flags & expr_flag::kInherited;
    const bool chains = i == 0 && chains_left(kind) && chains_left(operand.kind);
    depth = std::max(depth, operand.depth + (chains ? 0U : 1U));
  }
  if (depth > kShallowDepth) tree::check_depth(depth, loc, diagnostics);
  expr->depth = static_cast<u16>(depth);
  return {expr, type, loc};
}

TypedExpr ExprFactory::operation(Op op, const Type* type, Loc loc, TypedExprs operands) {
  const TypedExpr term = make(ExprKind::Operation, type, loc, operands);
  term.node->op = op;
  const Effect effect = traits(op).effect;
  if (effect == Effect::Pure) return fold(term);
  term.node->flags |= static_cast<u8>(effect == Effect::Writes ? Effects::Writes : Effects::Varies);
  return term;
}

void ExprFactory::try_to_fold(Expr& expr) {
  if (!std::ranges::all_of(expr.operands(),
                           [](const Expr* operand) { return operand->is(ExprKind::Constant); }))
    return;
  const Value value = evaluator_.evaluate(expr);
  if (!module.is_constant(value)) return;
  expr.kind = ExprKind::Constant;
  expr.op = Op::Nop;
  expr.value = module.rounded(value);
  expr.count = expr.depth = 0;
}

TypedExpr ExprFactory::constant(Value value, const Type* type, Loc loc) {
  Expr* expr = arena.make<Expr>();
  expr->kind = ExprKind::Constant;
  expr->type = type->ir;
  expr->loc = loc;
  expr->value = value;
  return {expr, type, loc};
}

TypedExpr ExprFactory::variable(tree::Variable* variable, const Type* type, Loc loc,
                                Access access) {
  TypedExpr term = make(ExprKind::Variable, type->plain, loc, {});
  term.node->variable = variable;
  term.node->flags = expr_flag::kVaries | (variable->precise ? expr_flag::kPrecise : 0);
  term.access = access;
  return term;
}

TypedExpr ExprFactory::use(const TypedExpr& declared, Loc loc) {
  Expr& original = *declared.node;
  auto* copy = new (arena.allocate(sizeof(Expr) + original.count * sizeof(void*))) Expr(original);
  std::ranges::copy(original.operands(), copy->operands().begin());
  copy->loc = loc;
  if (copy->is(ExprKind::Variable) && copy->variable->is_global) copy->variable->used = true;
  return {copy, declared.type, loc, declared.access};
}

TypedExpr ExprFactory::address_of(const TypedExpr& place) {
  const TypedExpr address =
      make(ExprKind::AddressOf, types.internal(ir::TypeId::None), place.loc, {place});
  address.node->flags |= expr_flag::kVaries;
  return address;
}

Stmt* ExprFactory::statement(StmtKind kind, Loc loc, Expr* expr) {
  static constexpr Value kNoControl[] = {Value::literal(0)};
  auto* stmt = arena.make<Stmt>();
  stmt->kind = kind;
  stmt->loc = loc;
  stmt->expr = expr;
  if (kind != StmtKind::Case) stmt->literals = kNoControl;
  return stmt;
}

i64 ExprFactory::integer_value(const TypedExpr& term, std::string_view what) {
  if (!is_constant(term) || !term.type->is_arithmetic() || term.type->size() != 1 ||
      is_float(term.type->base))
    fail(term.loc, "{} must be a constant integer", what);
  return module.integer_of(term.node->value);
}

u32 ExprFactory::unsigned_value(const TypedExpr& term, std::string_view what) {
  const i64 value = integer_value(term, what);
  if (value < 0 || value > UINT32_MAX) fail(term.loc, "{} cannot be {}", what, value);
  return static_cast<u32>(value);
}

u32 ExprFactory::number_in(const Attribute& attribute, u32 at) {
  if (at >= attribute.arguments.size())
    fail(attribute.loc, "the attribute '{}' needs {} number{}", attribute.name, at + 1,
         at == 0 ? "" : "s");
  return unsigned_value(attribute.arguments[at], "an attribute's argument");
}

std::string_view ExprFactory::string_in(const Attribute& attribute, u32 at) {
  if (at >= attribute.arguments.size() || !attribute.arguments[at].type->is(Kind::String))
    fail(attribute.loc, "the attribute '{}' needs a string", attribute.name);
  return module.text_of(attribute.arguments[at].node->value);
}

}  // namespace shale::hlsl
