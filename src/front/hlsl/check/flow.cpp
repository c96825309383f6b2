#include "front/hlsl/check/flow.h"

#include "front/hlsl/check/variables.h"

namespace shale::hlsl {
namespace {

struct Ways {
  bool completes = true, breaks = false, continues = false;
};

Ways ways_out(const ExprFactory& exprs, const Stmt* first);

Ways ways_out_of(const ExprFactory& exprs, const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::Return: return {false};
    case StmtKind::Break: return {false, true};
    case StmtKind::Continue: return {false, false, true};
    case StmtKind::Block: return ways_out(exprs, stmt.body);
    case StmtKind::If: {
      const Ways yes =
          is_always(exprs, stmt.expr, false) ? Ways{false} : ways_out(exprs, stmt.body);
      const Ways no = is_always(exprs, stmt.expr, true) ? Ways{false} : ways_out(exprs, stmt.other);
      return {yes.completes || no.completes, yes.breaks || no.breaks,
              yes.continues || no.continues};
    }
    case StmtKind::Loop:
    case StmtKind::DoLoop: {
      const Ways body = ways_out(exprs, stmt.body);
      const bool tests = stmt.kind == StmtKind::Loop || body.completes || body.continues;
      return {body.breaks || (tests && !is_always(exprs, stmt.expr, true))};
    }
    case StmtKind::Switch: {
      Ways all{false};
      for (const Stmt* entry = stmt.body; entry != nullptr; entry = entry->next) {
        const Ways one = ways_out(exprs, entry->body);
        all.completes = all.completes || one.breaks || (one.completes && entry->next == nullptr);
        all.continues = all.continues || one.continues;
      }
      all.completes = all.completes || !stmt.is_default;
      return all;
    }
    default: return {};
  }
}

Ways ways_out(const ExprFactory& exprs, const Stmt* first) {
  Ways all;
  for (; first != nullptr && all.completes; first = first->next) {
    const Ways one = ways_out_of(exprs, *first);
    all = {one.completes, all.breaks || one.breaks, all.continues || one.continues};
  }
  return all;
}

}  // namespace

bool is_always(const ExprFactory& exprs, const Expr* test, bool value) {
  return test == nullptr ? value
                         : test->is(ExprKind::Constant) && exprs.module.is_constant(test->value) &&
                               (exprs.module[test->value].bits != 0) == value;
}

bool can_complete(const ExprFactory& exprs, const Stmt* first) {
  return ways_out(exprs, first).completes;
}

bool falls_through(const ExprFactory& exprs, const Stmt& choice) {
  for (const Stmt* entry = choice.body; entry != nullptr && entry->next != nullptr;
       entry = entry->next) {
    if (can_complete(exprs, entry->body)) return true;
  }
  return false;
}

// The switch itself only finds the first case to run. Another, of one case, is there for `break`.
void add_as_chain(ExprFactory& exprs, Stmt& choice, tree::StmtList& out) {
  const Loc loc = choice.loc;
  const TypedExpr first = new_local(exprs, exprs.types.uint, exprs.uint(UINT32_MAX), loc, out);
  tree::StmtList chain;
  u32 position = 0;
  for (Stmt* entry = choice.body; entry != nullptr; entry = entry->next, ++position) {
    for (const Stmt* inner = entry->body; inner != nullptr; inner = inner->next) {
      if (inner->kind != StmtKind::Declare) continue;
      out.append(exprs.statement(StmtKind::Declare, inner->loc));
      out.last->variable = inner->variable;
    }
    chain.append(exprs.statement(
        StmtKind::If, entry->loc,
        binary(exprs, pp::TokenKind::LessEqual, first, exprs.uint(position), loc).node));
    chain.last->body =
        std::exchange(entry->body, exprs.evaluate(assign(exprs, first, exprs.uint(position))));
    entry->body->next = exprs.statement(StmtKind::Break, loc);
  }
  out.append(&choice);
  out.append(exprs.statement(StmtKind::Switch, loc, exprs.uint(0).node));
  Stmt* only = out.last->body = exprs.statement(StmtKind::Case, loc);
  only->is_default = true;
  only->body = chain.first;
  // For `can_complete`, which cannot tell that some case always runs.
  if (choice.is_default) chain.last->expr = exprs.integer(1, exprs.types.boolean).node;
  out.last->is_default = true;
}

}  // namespace shale::hlsl
