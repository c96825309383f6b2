#pragma once

#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {

// Whether a condition is the constant `value`. A loop with no condition has a true one.
bool is_always(const ExprFactory& exprs, const Expr* test, bool value);

// Whether running the list of statements can reach its end.
bool can_complete(const ExprFactory& exprs, const Stmt* first);

bool falls_through(const ExprFactory& exprs, const Stmt& choice);
// Adds a switch as a chain of ifs, in which the lanes that fall into a case join those that jump to
// it.
void add_as_chain(ExprFactory& exprs, Stmt& choice, tree::StmtList& out);

}  // namespace shale::hlsl
