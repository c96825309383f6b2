#pragma once

#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {

// Whether a condition is the constant `value`. A loop with no condition has a true one.
bool is_always(const Context& context, const Expr* test, bool value);

// Whether running the list of statements can reach its end.
bool can_complete(const Context& context, const Stmt* first);

bool falls_through(const Context& context, const Stmt& choice);
// Adds a switch as a chain of ifs, in which the lanes that fall into a case join those that jump to
// it.
void add_as_chain(Context& context, Stmt& choice, tree::StmtList& out);

}  // namespace shale::hlsl
