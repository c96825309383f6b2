// Makes the nodes of the tree, and folds those whose operands are constants.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "front/glsl/check/type_table.h"
#include "front/lower/lower.h"

namespace shale::glsl {

// Whether this is the poison node, which stands for an expression whose error has been reported.
inline bool failed(const Expr* expr) { return expr->type == TypeId::None; }

// A check that fails reports why and gives the poison node. A check that is given the poison node
// passes it on without a message, so one mistake makes one error.
class ExprBuilder {
 public:
  explicit ExprBuilder(TypeTable& type_table)
      : env(type_table.env), types(type_table), module(type_table.module), evaluator_(module) {}

  Expr* poison() const { return poison_; }
  // Reports an error, and gives the poison node.
  template <class... Args>
  Expr* fail(DiagnosticSite site, fmt::format_string<Args...> pattern, Args&&... arguments) const {
    env.error(site, pattern, std::forward<Args>(arguments)...);
    return poison_;
  }

  // Makes a node that inherits its operands' flags and highest precision. It fails if the node
  // reads an operand that cannot be read.
  Expr* make(ExprKind kind, TypeId type, Loc loc, Exprs operands) {
    auto* expr = new (arena_.allocate(sizeof(Expr) + operands.size_bytes())) Expr();
    expr->kind = kind;
    expr->type = type;
    expr->loc = loc;
    return operands.empty() ? expr : link_operands(expr, operands);
  }
  // Turns the node into a Constant if all of its operands are constants.
  Expr* fold(Expr* expr);
  Expr* make_folded(ExprKind kind, TypeId type, Loc loc, Exprs operands) {
    return fold(make(kind, type, loc, operands));
  }
  // Makes an Operation node, and folds it if the operation is pure.
  Expr* operation(Op op, TypeId type, Loc loc, Exprs operands);
  Expr* constant(ir::Value value, Loc loc) {
    Expr* expr =
        make(ExprKind::Constant, value.is_literal() ? ir::kUint : module[value].type, loc, {});
    expr->value = value;
    return expr;
  }
  Expr* uint_constant(u32 value) { return constant(module.uint32(value), Loc::None); }
  // An operand that is encoded in its instruction, such as a mask.
  Expr* literal(u32 value) { return constant(module.literal(value), Loc::None); }
  // Wraps an expression so that it can be used several times and is evaluated once.
  Expr* shared(Expr* expr) {
    return expr->is(ExprKind::Constant) ? expr
                                        : make(ExprKind::Shared, expr->type, expr->loc, {expr});
  }
  tree::Stmt* make_stmt(tree::StmtKind kind, Loc loc);

  // Whether the value is known at compile time. This is false for a specialization constant.
  bool is_constant(const Expr* expr) const {
    return expr->is(ExprKind::Constant) && module.is_constant(expr->value);
  }
  // Gives the value of a constant integer, or reports that `what` must be one.
  std::optional<i64> integer_value(const Expr* expr, std::string_view what) const;
  // Tells whether the whole value can be read, and reports an error if not.
  bool require_readable(const Expr& expr) const {
    return (expr.memory == 0 && expr.type < TypeId::FirstInterned) || check_readable(expr);
  }

  // Each item of a list could give the same warning about a conversion. So within a statement, a
  // warning is dropped if it repeats the previous one.
  void start_statement() { last_warned_conversion_ = {}; }
  bool should_warn_of_conversion(TypeId from, TypeId to) {
    return std::exchange(last_warned_conversion_, {from, to}) != std::pair(from, to);
  }

  const Environment& env;
  TypeTable& types;
  ir::Module& module;

 private:
  bool check_readable(const Expr& expr) const;
  Expr* link_operands(Expr* expr, Exprs operands);

  Arena& arena_ = env.arena;
  Expr* const poison_ = arena_.make<Expr>();
  lower::ConstantEvaluator evaluator_;
  std::pair<TypeId, TypeId> last_warned_conversion_;
};

}  // namespace shale::glsl
