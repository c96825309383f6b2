#include "front/hlsl/check/flow.h"

#include <utility>

#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/variables.h"

namespace shale::hlsl {
namespace {

// The ways in which control can leave a statement, besides returning.
struct Exits {
  bool completes = true, breaks = false, continues = false;
};

Exits exits(const ir::Module& module, const Stmt* first);

Exits exits_of(const ir::Module& module, const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::Return: return {false};
    case StmtKind::Break: return {false, true};
    case StmtKind::Continue: return {false, false, true};
    case StmtKind::Block: return exits(module, stmt.body);
    case StmtKind::If: {
      const Exits yes =
          is_always(module, stmt.expr, false) ? Exits{false} : exits(module, stmt.body);
      const Exits no =
          is_always(module, stmt.expr, true) ? Exits{false} : exits(module, stmt.other);
      return {yes.completes || no.completes, yes.breaks || no.breaks,
              yes.continues || no.continues};
    }
    case StmtKind::Loop:
    case StmtKind::DoLoop: {
      const Exits body = exits(module, stmt.body);
      const bool tests = stmt.kind == StmtKind::Loop || body.completes || body.continues;
      return {body.breaks || (tests && !is_always(module, stmt.expr, true))};
    }
    case StmtKind::Switch: {
      Exits all{false};
      for (const Stmt* entry = stmt.body; entry != nullptr; entry = entry->next) {
        const Exits one = exits(module, entry->body);
        all.completes = all.completes || one.breaks || (one.completes && entry->next == nullptr);
        all.continues = all.continues || one.continues;
      }
      all.completes = all.completes || !stmt.is_default;
      return all;
    }
    default: return {};
  }
}

Exits exits(const ir::Module& module, const Stmt* first) {
  Exits all;
  for (; first != nullptr && all.completes; first = first->next) {
    const Exits one = exits_of(module, *first);
    all = {one.completes, all.breaks || one.breaks, all.continues || one.continues};
  }
  return all;
}

}  // namespace

bool is_always(const ir::Module& module, const Expr* test, bool value) {
  return test == nullptr ? value
                         : test->is(ExprKind::Constant) && module.is_constant(test->value) &&
                               (module[test->value].bits != 0) == value;
}

bool can_complete(const ir::Module& module, const Stmt* first) {
  return exits(module, first).completes;
}

bool falls_through(const ir::Module& module, const Stmt& switch_stmt) {
  for (const Stmt* entry = switch_stmt.body; entry != nullptr && entry->next != nullptr;
       entry = entry->next) {
    if (can_complete(module, entry->body)) return true;
  }
  return false;
}

void hoist_declarations(ExprFactory& exprs, const Stmt* first, tree::StmtList& out) {
  for (; first != nullptr; first = first->next) {
    if (first->kind != StmtKind::Declare) continue;
    out.append(exprs.statement(StmtKind::Declare, first->loc));
    out.last->variable = first->variable;
  }
}

void add_as_chain_of_ifs(ExprFactory& exprs, Stmt& switch_stmt, tree::StmtList& out) {
  const Loc loc = switch_stmt.loc;
  const TypedExpr first = new_local(exprs, exprs.types.uint, exprs.uint(UINT32_MAX), loc, out);
  tree::StmtList chain;
  u32 position = 0;
  for (Stmt* entry = switch_stmt.body; entry != nullptr; entry = entry->next, ++position) {
    hoist_declarations(exprs, entry->body, out);
    chain.append(exprs.statement(
        StmtKind::If, entry->loc,
        binary(exprs, pp::TokenKind::LessEqual, first, exprs.uint(position), loc).node));
    chain.last->body =
        std::exchange(entry->body, exprs.evaluate(assign(exprs, first, exprs.uint(position))));
    entry->body->next = exprs.statement(StmtKind::Break, loc);
  }
  out.append(&switch_stmt);
  out.append(exprs.statement(StmtKind::Switch, loc, exprs.uint(0).node));
  Stmt* only = out.last->body = exprs.statement(StmtKind::Case, loc);
  only->is_default = true;
  only->body = chain.first;
  // With a default label the last test is always true, which `can_complete` could not work out.
  if (switch_stmt.is_default) chain.last->expr = exprs.integer(1, exprs.types.boolean).node;
  out.last->is_default = true;
}

}  // namespace shale::hlsl
