// Parses statements.
#include <optional>

#include "front/glsl/check/expressions.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;
using tree::Stmt;
using tree::StmtKind;

// Parses statements up to a `}`, or up to the next label of a switch.
void Parser::parse_statements(StmtList& out) {
  for (apply_directives(); !at(RightBrace) && !at(End) && !at_case_label(); apply_directives()) {
    const Token* start = token_;
    try {
      parse_statement(out);
    } catch (const front::Abandoned&) {
      recover(start);
    }
  }
}

void Parser::parse_statement(StmtList& out) {
  const front::Nested nested = nest();
  apply_directives();
  builder_.start_statement();
  Attributes attributes;
  if (at(LeftBracket)) parse_attributes(attributes);
  if (at(LeftBrace)) {
    Stmt* block = builder_.make_stmt(StmtKind::Block, token_->loc);
    block->body = parse_body(true);
    return out.append(block);
  }
  switch (keyword()) {
    case Keyword::If: return parse_if(out, attributes);
    case Keyword::For:
    case Keyword::While:
    case Keyword::Do: return parse_loop(out, attributes);
    case Keyword::Switch: return parse_switch(out, attributes);
    case Keyword::Break:
    case Keyword::Continue:
    case Keyword::Return:
    case Keyword::Discard:
    case Keyword::Terminator: return parse_jump(out);
    default: return parse_simple_statement(out);
  }
}

Stmt* Parser::parse_body(bool opens_scope) {
  std::optional<OpenScope> scope;
  if (opens_scope) scope.emplace(symbols_);
  StmtList list;
  if (accept(LeftBrace)) {
    parse_statements(list);
    if (!at(RightBrace) && !at(End))
      env_.diagnostics.fatal(token_->loc, "a label must stand directly in a switch");
    expect(RightBrace);
  } else {
    parse_statement(list);
  }
  return list.first;
}

SHALE_NOINLINE void Parser::parse_simple_statement(StmtList& out) {
  if (accept(Semicolon)) return;
  if (at_declaration()) return void(parse_declaration(out));
  Stmt* stmt = builder_.make_stmt(StmtKind::Evaluate, token_->loc);
  stmt->expr = parse_expression();
  expect(Semicolon);
  if (for_its_effects(builder_, stmt->expr) != nullptr) out.append(stmt);
}

// `(condition)`
Expr* Parser::parse_condition() {
  expect(LeftParen);
  Expr* condition = check_condition(builder_, parse_expression());
  expect(RightParen);
  return condition;
}

void Parser::parse_if(StmtList& out, const Attributes& attributes) {
  Stmt* stmt = builder_.make_stmt(StmtKind::If, advance().loc);
  stmt->literals = selection_controls(env_, attributes);
  stmt->expr = parse_condition();
  const auto inside = current_.enter_branch();
  stmt->body = parse_body(true);
  if (keyword() == Keyword::Else) {
    advance();
    stmt->other = parse_body(true);
  }
  out.append(stmt);
}

void Parser::parse_loop_condition(Stmt& loop) {
  if (!at_declaration()) {
    loop.expr = check_condition(builder_, parse_expression());
    return;
  }
  const Qualifiers qualifiers = parse_qualifiers();
  const TypeId type = parse_type();
  const Token& name = expect_identifier("a name");
  expect(Assign);
  StmtList declaration;
  declare_variable(builder_, symbols_, shader_, qualifiers, {name.name, name.loc, type},
                   parse_initializer(type), declaration);
  loop.other = declaration.first;
  loop.expr =
      check_condition(builder_, identifier(builder_, symbols_, shader_, name.name, name.loc));
}

void Parser::parse_loop(StmtList& out, const Attributes& attributes) {
  const OpenScope scope(symbols_);
  const Keyword kind = keyword();
  Stmt* loop =
      builder_.make_stmt(kind == Keyword::Do ? StmtKind::DoLoop : StmtKind::Loop, advance().loc);
  loop->literals = loop_controls(types_, attributes, loop_pragmas_);
  StmtList whole;
  if (kind != Keyword::Do) {
    expect(LeftParen);
    if (kind == Keyword::For) parse_simple_statement(whole);
    if (kind == Keyword::While || !at(Semicolon)) parse_loop_condition(*loop);
    if (kind == Keyword::For) expect(Semicolon);
    if (kind == Keyword::For && !at(RightParen))
      loop->step = for_its_effects(builder_, parse_expression());
    expect(RightParen);
  }
  const auto inside = current_.enter_loop();
  // The body of a `for` or a `while` shares the scope of the header, except in desktop 110 and 120.
  loop->body = parse_body(kind == Keyword::Do || (env_.version.number <= 120 && !env_.version.es));
  if (kind == Keyword::Do) {
    if (keyword() != Keyword::While) expected("'while'");
    advance();
    loop->expr = parse_condition();
    expect(Semicolon);
  }
  whole.append(loop);
  Stmt* block = builder_.make_stmt(StmtKind::Block, loop->loc);
  block->body = whole.first;
  out.append(block);
}

SHALE_NOINLINE void Parser::parse_switch(StmtList& out, const Attributes& attributes) {
  const Loc loc = advance().loc;
  expect(LeftParen);
  Expr* selector = parse_expression();
  expect(RightParen);
  SwitchChecker checker(builder_, selector, selection_controls(env_, attributes), loc);
  const OpenScope scope(symbols_);
  const auto inside = current_.enter_switch();
  expect(LeftBrace);
  while (!accept(RightBrace)) {
    if (!at_case_label()) expected("'case' or 'default'");
    while (at_case_label()) {
      const bool is_default = keyword() == Keyword::Default;
      const Loc label_loc = advance().loc;
      const Expr* label = is_default ? nullptr : parse_conditional();
      expect(Colon);
      checker.add_label(label, label_loc);
    }
    checker.end_labels(at(RightBrace), token_->loc);
    StmtList body;
    parse_statements(body);
    checker.end_case(body.first);
  }
  out.append(checker.finish());
}

SHALE_NOINLINE void Parser::parse_jump(StmtList& out) {
  const Loc loc = token_->loc;
  const Word taken = take_keyword();
  Stmt* stmt =
      taken.keyword == Keyword::Return
          ? check_return(builder_, current_, at(Semicolon) ? nullptr : parse_expression(), loc)
          : check_jump(builder_, current_, taken, loc);
  expect(Semicolon);
  out.append(stmt);
}

}  // namespace shale::glsl
