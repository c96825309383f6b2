#pragma once

#include "front/hlsl/check/expr_factory.h"

// Control-flow analysis of checked statements, and the rewrite of a switch into ifs.
namespace shale::hlsl {

// Whether `test` is the constant `value`. A null test, as in `for (;;)`, is always true.
bool is_always(const ir::Module& module, const Expr* test, bool value);
// Whether control can reach the end of the list of statements that starts at `first`.
bool can_complete(const ir::Module& module, const Stmt* first);
// Whether any case of a switch can fall through into the next one.
bool falls_through(const ir::Module& module, const Stmt& switch_stmt);

// Declares in `out`, without initializers, the variables that the list at `first` declares.
void hoist_declarations(ExprFactory& exprs, const Stmt* first, tree::StmtList& out);

// Appends a switch in a form in which the lanes that fall into a case run it together with the
// lanes that jump to it. Direct3D promises that to wave operations, and SPIR-V's switch does not.
//
//   switch (x) {              uint first = ~0;
//     case 4: a();      =>    switch (x) { case 4: first = 0; break; case 7: first = 1; break; }
//     case 7: b();            switch (0) { default: if (first <= 0) a(); if (first <= 1) b(); }
//   }
//
// The second switch is only there as the target of `break`.
void add_as_chain_of_ifs(ExprFactory& exprs, Stmt& switch_stmt, tree::StmtList& out);

}  // namespace shale::hlsl
