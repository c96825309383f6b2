#pragma once

#include "front/hlsl/check/current_function.h"
#include "front/hlsl/check/expr_factory.h"

// The checks of statements, given their checked expressions.
namespace shale::hlsl {

// Makes an `if` or a loop with no condition or body yet, and applies its attributes: [flatten] and
// [branch], or [unroll] and [loop].
Stmt* control_statement(ExprFactory& exprs, StmtKind kind, const Attribute* attributes, Loc loc);
// `value` has no node for a plain `return;`.
Stmt* return_statement(ExprFactory& exprs, const Function& function, const TypedExpr& value,
                       Loc loc);

// Collects the labels and statements of one `switch`, in source order.
class SwitchBuilder {
 public:
  SwitchBuilder(ExprFactory& exprs, const CurrentFunction& function, const TypedExpr& selector,
                Loc loc);

  // Starts a case. Its labels follow.
  void begin_case(Loc loc);
  // `value` has no node for `default`.
  void add_label(const TypedExpr& value, Loc loc);
  // The list to which the next statements are to be appended.
  tree::StmtList& body() { return body_; }
  void finish(tree::StmtList& out);

 private:
  void end_case();

  ExprFactory& exprs_;
  const CurrentFunction& function_;
  const u32 wave_uses_before_ = function_.wave_uses();
  const bool selects_enum_;
  Stmt* const switch_;
  TypedExpr selector_;
  tree::StmtList cases_;
  u32 case_count_ = 0;
  Stmt* before_first_case_ = nullptr;
  tree::StmtList body_;  // of the current case
  ValueVector labels_;   // of the current case
  FlatMap<bool> used_labels_;
  // The IR switches on 32 bits, so a 64-bit selector and its labels become positions in this list.
  ValueVector wide_labels_;
};

}  // namespace shale::hlsl
