// Statements. The switch is in parse_switch.cpp.
#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/flow.h"
#include "front/hlsl/check/statements.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

void Parser::parse_statements(tree::StmtList& out) {
  expect(TokenKind::LeftBrace);
  while (!is(TokenKind::RightBrace) && !is(TokenKind::End)) parse_statement(out);
  expect(TokenKind::RightBrace);
}

// A block or a single statement, in a scope of its own.
Stmt* Parser::parse_substatement() {
  const auto inside = symbols_.enter_new_scope();
  tree::StmtList list;
  is(TokenKind::LeftBrace) ? parse_statements(list) : parse_statement(list);
  return list.first;
}

// A branch that never runs is dropped if it has an out-of-bounds index, which lowering would
// otherwise report.
Stmt* Parser::parse_branch(bool never_runs) {
  const u32 indices_before = exprs_.indices_out_of_bounds();
  Stmt* body = parse_substatement();
  return never_runs && exprs_.indices_out_of_bounds() != indices_before ? nullptr : body;
}

// Parses a condition: an expression, or a declaration as in `if (int n = count())`. A declaration's
// statements are appended to `out`.
TypedExpr Parser::parse_test(tree::StmtList& out) {
  if (!starts_declaration()) return parse_expression();
  Declared declared = parse_specifiers(nullptr);
  parse_declared_name(declared);
  if (!is(TokenKind::Assign)) expected("'='");
  if (declared.has(modifier::kTypedef))
    exprs_.fail(declared.loc, "a condition cannot be a typedef");
  parse_variable(declared, nullptr, &out);
  return exprs_.use(symbols_.find(declared.name)->value, declared.loc);
}

Expr* Parser::as_condition(const TypedExpr& test) {
  return checked([&] { return condition(exprs_, test); }, test).node;
}

void Parser::parse_if(const Attribute* attributes, tree::StmtList& out) {
  const auto inside = symbols_.enter_new_scope();
  Stmt* stmt = control_statement(exprs_, StmtKind::If, attributes, loc());
  advance();
  expect(TokenKind::LeftParen);
  stmt->expr = as_condition(parse_test(out));
  expect(TokenKind::RightParen);
  stmt->body = parse_branch(is_always(exprs_.module, stmt->expr, false));
  if (accept(Word::Else)) stmt->other = parse_branch(is_always(exprs_.module, stmt->expr, true));
  out.append(stmt);
}

void Parser::parse_loop(const Attribute* attributes, tree::StmtList& out) {
  const Word kind = word();
  Scope* const scope = symbols_.new_scope(symbols_.current());
  Stmt* stmt = control_statement(exprs_, kind == Word::Do ? StmtKind::DoLoop : StmtKind::Loop,
                                 attributes, loc());
  const auto parse_loop_body = [&] {
    const ScopedValue breaks(state_.can_break, true), continues(state_.can_continue, true);
    stmt->body = parse_branch(is_always(exprs_.module, stmt->expr, false));
  };
  {
    const auto inside = symbols_.enter(scope);
    advance();
    if (kind == Word::Do) {
      parse_loop_body();
      if (!accept(Word::While)) expected("'while'");
    }
    expect(TokenKind::LeftParen);
    if (kind == Word::For && starts_declaration()) {
      parse_declaration(nullptr, &out);
    } else if (kind == Word::For) {
      if (!is(TokenKind::Semicolon))
        out.append(exprs_.evaluate(concrete(exprs_, parse_expression())));
      expect(TokenKind::Semicolon);
    }
    tree::StmtList before_test;
    if (kind != Word::For || !is(TokenKind::Semicolon))
      stmt->expr = as_condition(kind == Word::Do ? parse_expression() : parse_test(before_test));
    stmt->other = before_test.first;
    if (kind == Word::For) {
      expect(TokenKind::Semicolon);
      if (!is(TokenKind::RightParen)) stmt->step = concrete(exprs_, parse_expression()).node;
    }
    expect(TokenKind::RightParen);
    kind == Word::Do ? expect(TokenKind::Semicolon) : parse_loop_body();
  }
  out.append(stmt);
  // Before HLSL 2021, the counter of a `for` stays in scope after the loop, and may be redeclared.
  if (kind == Word::For && exprs_.options.version < 2021 && stmt->other == nullptr)
    symbols_.set_current(symbols_.new_scope(scope));
}

void Parser::parse_return(tree::StmtList& out) {
  const Loc at = loc();
  advance();
  const TypedExpr value = is(TokenKind::Semicolon) ? TypedExpr() : required(parse_expression());
  out.append(return_statement(exprs_, *function_.get(), value, at));
}

void Parser::parse_statement_after(const Attribute* attributes, tree::StmtList& out) {
  const Loc at = loc();
  if (accept(TokenKind::Semicolon)) return;
  if (is(TokenKind::LeftBrace)) {
    Stmt* block = exprs_.statement(StmtKind::Block, at);
    block->body = parse_substatement();
    return out.append(block);
  }
  switch (word()) {
    case Word::If: return parse_if(attributes, out);
    case Word::For:
    case Word::While:
    case Word::Do: return parse_loop(attributes, out);
    case Word::Switch: return parse_switch(out);
    case Word::Using: return parse_using();
    case Word::Namespace: return parse_namespace();
    case Word::StaticAssert: return parse_static_assert();
    case Word::Case:
    case Word::Default:
      // Inside of a switch this is valid C, as in Duff's device.
      exprs_.fail({at, state_.in_switch ? DiagnosticId::Unsupported : DiagnosticId::Semantic},
                  "a label must be in a switch, and not in a branch or a loop inside of it");
    case Word::Return: parse_return(out); break;
    case Word::Break:
      if (!state_.can_break) exprs_.fail(at, "'break' is not inside of a loop or a switch");
      advance();
      out.append(exprs_.statement(StmtKind::Break, at));
      break;
    case Word::Continue:
      if (!state_.can_continue) exprs_.fail(at, "'continue' is not inside of a loop");
      advance();
      out.append(exprs_.statement(StmtKind::Continue, at));
      break;
    case Word::Discard:
      advance();
      out.append(exprs_.evaluate(discard(exprs_, at)));
      break;
    default:
      if (names_effect_state()) return skip_effect_state();
      if (starts_declaration()) return parse_declaration(attributes, &out);
      out.append(exprs_.evaluate(concrete(exprs_, parse_expression())));
      out.last->loc = at;
  }
  expect(TokenKind::Semicolon);
}

void Parser::parse_statement(tree::StmtList& out) {
  const auto nested = nest();
  with_recovery([&] { parse_statement_after(parse_attributes(), out); });
}

}  // namespace shale::hlsl
