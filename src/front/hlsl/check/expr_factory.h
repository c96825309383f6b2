#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "front/hlsl/builtins/emitter.h"
#include "front/hlsl/check/reporter.h"
#include "front/hlsl/check/symbols.h"
#include "front/lower/lower.h"

// Makes the nodes of the typed tree. The rules of the language are in expressions.h.
namespace shale::hlsl {

using tree::Expr;
using tree::ExprKind;
using tree::Stmt;
using tree::StmtKind;

class Resources;

// Whether the value is known at compile time. A specialization constant's is not.
inline bool is_constant(const TypedExpr& term) {
  return term.node->is(ExprKind::Constant) && !term.node->has(tree::expr_flag::kVaries);
}

// Whether the expression stands for an error that has been reported. The parser does not pass such
// an expression on to the checks.
inline bool is_error(const TypedExpr& term) { return term.node->is(ExprKind::Error); }
inline bool is_error(const TypedExprVector& terms) {
  return std::ranges::any_of(terms, [](const TypedExpr& term) { return is_error(term); });
}

// Allocates nodes, and folds the ones whose operands are constants. A function that receives only
// an ExprFactory can add types, constants and resource handles, and report errors. It cannot look
// up or declare names.
class ExprFactory {
 public:
  ExprFactory(const Options& chosen, const Interner& names, Reporter& errors, ir::Module& target,
              Types& all_types, Arena& nodes, Resources& all_resources)
      : options(chosen),
        reporter(errors),
        diagnostics(errors.diagnostics),
        module(target),
        types(all_types),
        arena(nodes),
        resources(all_resources),
        names_(names) {}

  template <class... Args>
  [[noreturn]] void fail(DiagnosticSite site, fmt::format_string<Args...> pattern,
                         Args&&... arguments) {
    reporter.fail(site, pattern, std::forward<Args>(arguments)...);
  }
  void warn(std::string_view name, DiagnosticSite site, const std::string& text) {
    reporter.warn(name, site, text);
  }

  std::string_view text(Name name) const { return names_.text(name); }
  // Gives a copy of `text` that lives as long as the module.
  std::string_view keep(std::string_view text) { return module.keep_text(text); }

  // The node inherits its operands' flags. It is not folded.
  TypedExpr make(ExprKind kind, const Type* type, Loc loc, TypedExprs operands);
  // One IR instruction, folded if it is pure and its operands are constants.
  TypedExpr operation(Op op, const Type* type, Loc loc, TypedExprs operands);
  TypedExpr constant(Value value, const Type* type, Loc loc);
  TypedExpr integer(i64 value, const Type* type, Loc loc = Loc::None) {
    return constant(module.scalar(scalar_of(type->base), static_cast<u64>(value)), type, loc);
  }
  TypedExpr uint(u32 value) { return integer(value, types.uint); }
  // The value of a void expression.
  TypedExpr nothing(Loc loc) { return constant({}, types.void_type, loc); }
  TypedExpr error() { return make(ExprKind::Error, types.void_type, Loc::None, {}); }
  TypedExpr variable(tree::Variable* variable, const Type* type, Loc loc, Access access);
  // Copies the expression that a name stands for, for a use of that name at `loc`.
  TypedExpr use(const TypedExpr& declared, Loc loc);
  // Turns the node into a Constant if it can be evaluated now.
  TypedExpr fold(TypedExpr term) {
    if (!term.node->has(tree::expr_flag::kVaries)) try_to_fold(*term.node);
    return term;
  }
  // Lets several nodes use `term` while it is evaluated only once. The use that is evaluated first
  // must dominate the others.
  TypedExpr share(const TypedExpr& term) {
    return is_constant(term) ? term : make(ExprKind::Shared, term.type, term.loc, {term});
  }
  // The comma operator.
  TypedExpr then(const TypedExpr& first, const TypedExpr& second) {
    return is_constant(first) ? second
                              : make(ExprKind::Sequence, second.type, second.loc, {first, second});
  }
  TypedExpr address_of(const TypedExpr& place);

  Stmt* statement(StmtKind kind, Loc loc, Expr* expr = nullptr);
  Stmt* evaluate(const TypedExpr& term) {
    return statement(StmtKind::Evaluate, term.loc, term.node);
  }

  // Each reads a constant, and fails if the operand is not a constant of the right type. `what`
  // names the operand in the message.
  i64 integer_value(const TypedExpr& term, std::string_view what);
  u32 unsigned_value(const TypedExpr& term, std::string_view what);
  u32 number_in(const Attribute& attribute, u32 at = 0);
  std::string_view string_in(const Attribute& attribute, u32 at = 0);

  // A constant index past the end of an array is an error only if its code is lowered. The parser
  // compares this count before and after a branch to learn whether the branch has such an index.
  void note_index_out_of_bounds() { ++indices_out_of_bounds_; }
  u32 indices_out_of_bounds() const { return indices_out_of_bounds_; }

  const Options& options;
  Reporter& reporter;
  Diagnostics& diagnostics;
  ir::Module& module;
  Types& types;
  Arena& arena;
  Resources& resources;

 private:
  void try_to_fold(Expr& expr);

  const Interner& names_;
  IntrinsicLowerer folder_{options};
  lower::ConstantEvaluator evaluator_{module, &folder_};
  u32 indices_out_of_bounds_ = 0;
};

}  // namespace shale::hlsl
