#include "front/glsl/check/context.h"

#include <algorithm>

#include "front/common/depth.h"
#include "front/glsl/builtins/long_vectors.h"

namespace shale::glsl {

namespace expr_flag = tree::expr_flag;
namespace holds = ir::holds;

Context::Context(const Options& chosen, Language start, Interner& interner, Diagnostics& sink,
                 ir::Module& target)
    : options(chosen),
      language(start),
      names(interner),
      diagnostics(sink),
      module(target),
      types(target.types),
      scopes(interner),
      evaluator_(target) {
  module.storage_only = holds::kNarrow;
}

void Context::set_extension(Extension extension, bool on) {
  language.set_extension(extension, on);
  module.storage_only = (language.has(kInt8Arithmetic) ? 0 : holds::kInt8) |
                        (language.has(kInt16Arithmetic) ? 0 : holds::kInt16) |
                        (language.has(kFloat16Arithmetic) ? 0 : holds::kFloat16);
}

bool Context::report_missing(const Availability& feature, Loc loc, std::string_view what,
                             std::string_view fix) {
  const bool is_phrase = what.find(' ') != std::string_view::npos;
  const std::string fault =
      formatted("{0}{1}{0} {2}", is_phrase ? "" : "'", what, language.explain(feature));
  fix.empty() ? diagnostics.error(loc, "{}", fault) : diagnostics.portability(loc, fault, fix);
  return !fix.empty();
}

void Context::report_storage_only(TypeId type, Loc loc) {
  const u32 held = types[type].holds & module.storage_only;
  const Availability& needed = (held & holds::kInt8) != 0    ? kInt8Arithmetic
                               : (held & holds::kInt16) != 0 ? kInt16Arithmetic
                                                             : kFloat16Arithmetic;
  diagnostics.error(loc, "'{}' can only be kept in blocks and converted; this use {}",
                    name_of(type), language.explain(needed));
}

bool Context::check_readable(Expr& expr) {
  const Type type = types[expr.type];
  if (type.has(holds::kRuntimeArray)) {
    diagnostics.error(expr.loc, "an array with no size can only be indexed");
  } else if ((expr.memory & ir::memory::kWriteOnly) != 0 && !type.has(holds::kDescriptor)) {
    diagnostics.error(expr.loc, "this is writeonly{}, so it cannot be read",
                      language.in(stages::kMesh) ? " or an output of a mesh shader" : "");
  } else if (type.is_aggregate() && type.has(module.storage_only)) {
    report_storage_only(expr.type, expr.loc);
  } else {
    return true;
  }
  return false;
}

Expr* Context::link_operands(Expr* expr, Exprs operands) {
  const ExprKind kind = expr->kind;
  expr->count = static_cast<u16>(operands.size());
  // glslc lets `|=` and its like update a writeonly member, and shaders rely on that.
  const auto reads_first = [&] {
    return kind >= ExprKind::Operation && kind != ExprKind::Assign &&
           (kind != ExprKind::Update || language.in(stages::kMesh));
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
      return error_expr;
  }
  if (depth > kShallowDepth) tree::check_depth(depth, expr->loc, diagnostics);
  expr->depth = static_cast<u16>(depth);
  return expr;
}

Expr* Context::operation(Op op, TypeId type, Loc loc, Exprs operands) {
  Expr* expr = make(ExprKind::Operation, type, loc, operands);
  if (failed(expr)) return expr;
  expr->op = op;
  const Effect effect = traits(op).effect;
  if (effect == Effect::Pure) return fold(expr);
  expr->flags |= expr_flag::kVaries | (effect == Effect::Writes ? expr_flag::kHasEffects : 0);
  return expr;
}

Expr* Context::fold(Expr* expr) {
  if (expr->has(expr_flag::kVaries) || expr->count == 0) return expr;
  if (!std::ranges::all_of(expr->operands(),
                           [](const Expr* operand) { return operand->is(ExprKind::Constant); }))
    return expr;
  const bool is_long = language.has(kAnyLongVectors) && computes_on_long_vectors(*this, *expr);
  if (const ir::Value value =
          is_long ? fold_by_component(*this, *expr) : evaluator_.evaluate(*expr)) {
    expr->kind = ExprKind::Constant;
    expr->op = Op::Nop;
    expr->value = value;
    expr->count = expr->depth = 0;
  }
  return expr;
}

tree::Stmt* Context::make_stmt(tree::StmtKind kind, Loc loc) {
  auto* stmt = arena.make<tree::Stmt>();
  stmt->kind = kind;
  stmt->loc = loc;
  return stmt;
}

std::optional<i64> Context::integer_value(const Expr* expr, std::string_view what) {
  if (failed(expr)) return std::nullopt;
  const Type type = type_of(expr);
  if (is_constant(expr) && type.is(TypeKind::Scalar) && is_integer(type.scalar))
    return module.integer_of(expr->value);
  const bool specialized = expr->is(ExprKind::Constant) && !is_constant(expr);
  diagnostics.error(expr->loc, "{} must be a constant integer{}", what,
                    specialized ? ", and not a specialization constant" : "");
  return std::nullopt;
}

Symbol* Context::declare(Name name, Loc loc, Symbol::Kind kind) {
  if (const Symbol* old = scopes.find(name);
      old != nullptr && old->scope == scopes.depth() && old->kind != Symbol::Kind::Invalid) {
    diagnostics.error(loc, "'{}' is already declared in this scope", text(name));
    if (old->loc != Loc::None) diagnostics.note(old->loc, "the earlier declaration is here");
  }
  auto* symbol = arena.make<Symbol>();
  symbol->kind = kind;
  symbol->loc = loc;
  scopes.add(name, symbol);
  return symbol;
}

}  // namespace shale::glsl
