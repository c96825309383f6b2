// Checks statements and function bodies, and makes their nodes. The parser calls these as it reads.
#pragma once

#include <span>

#include "front/glsl/check/current_function.h"
#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

// For an expression whose value is discarded. Gives `expr`, or null if there is nothing to
// evaluate.
Expr* for_its_effects(const ExprBuilder& builder, Expr* expr);

// `value` is null for a bare `return`.
tree::Stmt* check_return(ExprBuilder& builder, CurrentFunction& current, Expr* value, Loc loc);
// For `break`, `continue`, `discard` and the other jump statements except `return`.
tree::Stmt* check_jump(ExprBuilder& builder, const CurrentFunction& current, Word keyword, Loc loc);

// Checks one switch. The parser adds the labels of a case, ends them, and then gives its body.
class SwitchChecker {
 public:
  SwitchChecker(ExprBuilder& builder, Expr* selector, std::span<const ir::Value> controls, Loc loc);

  // `label` is null for `default`.
  void add_label(const Expr* label, Loc loc);
  // `ends_switch` says that the closing brace, at `next`, follows the labels.
  void end_labels(bool ends_switch, Loc next);
  void end_case(tree::Stmt* body);
  tree::Stmt* finish();

 private:
  ExprBuilder& builder_;
  tree::Stmt* switch_;
  tree::Stmt* case_ = nullptr;  // null between cases
  StmtList cases_;
  ir::ValueVector labels_;  // of `case_`
  FlatMap<bool> seen_;      // by the label's value
  u32 label_count_ = 0;
};

// Declares the parameters in the scope that the caller has opened. An unnamed parameter has the
// name Name::None.
void begin_function_body(const Environment& env, SymbolTable& symbols, CurrentFunction& current,
                         const Function& function, std::span<const Name> parameter_names);
// `had_errors` says that a statement had an error. That statement may have been a `return`, so a
// missing `return` is then not reported.
void end_function_body(const Environment& env, CurrentFunction& current, bool had_errors);

}  // namespace shale::glsl
