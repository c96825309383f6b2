#include <algorithm>

#include "front/hlsl/check/flow.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

// SPIR-V has the same two bits for loops and branches.
void set_control(Context& context, Stmt& stmt, const Attribute* attributes, std::string_view first,
                 std::string_view second) {
  static constexpr Value kMasks[] = {Value::literal(1), Value::literal(2)};
  Declared holder;
  holder.attributes = attributes;
  const Attribute *one = holder.attribute(first), *other = holder.attribute(second);
  if (one != nullptr && other != nullptr)
    context.fail(one->loc, "[{}] and [{}] do not go together", first, second);
  if (one != nullptr || other != nullptr)
    stmt.literals = std::span(kMasks).subspan(one != nullptr ? 0 : 1, 1);
  if (one == nullptr || one->arguments.empty()) return;
  const TypedExpr& given = one->arguments[0];
  if ((given.type->is_numeric() && is_float(given.type->base)) ||
      context.integer_value(given, "an attribute's argument") < 0)
    return context.warn("ignored-attributes", given.loc, "this is not a count, so it is ignored");
  const u32 count = std::min(context.number_in(*one), limits::kUnrollBudget);
  if (first == "unroll") stmt.literals = context.module.keep({kMasks[0], Value::literal(count)});
}

}  // namespace

void Parser::parse_statements(tree::StmtList& out) {
  expect(TokenKind::LeftBrace);
  while (!is(TokenKind::RightBrace) && !is(TokenKind::End)) parse_statement(out);
  expect(TokenKind::RightBrace);
}

Stmt* Parser::parse_substatement() {
  const auto inside =
      context_.symbols.enter(context_.symbols.new_scope(context_.symbols.current()));
  tree::StmtList list;
  is(TokenKind::LeftBrace) ? parse_statements(list) : parse_statement(list);
  return list.first;
}

// A branch that never runs is left out if lowering would refuse an index in it.
Stmt* Parser::parse_branch(bool never_runs) {
  const u32 indices_before = context_.indices_out_of_bounds();
  Stmt* body = parse_substatement();
  return never_runs && context_.indices_out_of_bounds() != indices_before ? nullptr : body;
}

// It may declare a variable, which is then what it tests.
TypedExpr Parser::parse_test(tree::StmtList& out) {
  if (!starts_declaration()) return parse_expression();
  Declared declared = parse_specifiers(nullptr);
  parse_declared_name(declared);
  if (!is(TokenKind::Assign)) expected("'='");
  parse_variable(declared, nullptr, &out);
  return context_.use(context_.symbols.find(declared.name)->value, declared.loc);
}

void Parser::parse_if(const Attribute* attributes, tree::StmtList& out) {
  const auto inside =
      context_.symbols.enter(context_.symbols.new_scope(context_.symbols.current()));
  Stmt* stmt = context_.statement(StmtKind::If, loc());
  set_control(context_, *stmt, attributes, "flatten", "branch");
  advance();
  expect(TokenKind::LeftParen);
  stmt->expr = condition(context_, parse_test(out)).node;
  expect(TokenKind::RightParen);
  stmt->body = parse_branch(is_always(context_, stmt->expr, false));
  if (accept(Word::Else)) stmt->other = parse_branch(is_always(context_, stmt->expr, true));
  out.append(stmt);
}

void Parser::parse_loop(const Attribute* attributes, tree::StmtList& out) {
  const Word kind = word();
  Scope* const outer = context_.symbols.current();
  context_.symbols.set_current(context_.symbols.new_scope(outer));
  Stmt* stmt = context_.statement(kind == Word::Do ? StmtKind::DoLoop : StmtKind::Loop, loc());
  set_control(context_, *stmt, attributes, "unroll", "loop");
  const auto parse_loop_body = [&] {
    const Changed breaks(state_.can_break, true), continues(state_.can_continue, true);
    stmt->body = parse_branch(is_always(context_, stmt->expr, false));
  };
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
      out.append(context_.evaluate(concrete(context_, parse_expression())));
    expect(TokenKind::Semicolon);
  }
  tree::StmtList before_test;
  if (kind != Word::For || !is(TokenKind::Semicolon))
    stmt->expr =
        condition(context_, kind == Word::Do ? parse_expression() : parse_test(before_test)).node;
  stmt->other = before_test.first;
  if (kind == Word::For) {
    expect(TokenKind::Semicolon);
    if (!is(TokenKind::RightParen)) stmt->step = concrete(context_, parse_expression()).node;
  }
  expect(TokenKind::RightParen);
  kind == Word::Do ? expect(TokenKind::Semicolon) : parse_loop_body();
  out.append(stmt);
  // Before 2021, a counter outlives its loop.
  const bool leaks =
      kind == Word::For && context_.options.version < 2021 && before_test.first == nullptr;
  context_.symbols.set_current(leaks ? context_.symbols.new_scope(context_.symbols.current())
                                     : outer);
}

Stmt* Parser::parse_return() {
  Stmt* stmt = context_.statement(StmtKind::Return, loc());
  const Function& function = *context_.function;
  const Type* type = function.declared.type;
  advance();
  if (is(TokenKind::Semicolon)) {
    if (!type->is(Kind::Void))
      context_.fail(stmt->loc, "'{}' must return '{}'", function.name, name_of(type));
    return stmt;
  }
  const TypedExpr value = parse_expression();
  if (!type->is(Kind::Void)) return stmt->expr = convert(context_, value, type).node, stmt;
  if (value.type != type) context_.fail(value.loc, "'{}' returns nothing", function.name);
  Stmt* block = context_.statement(StmtKind::Block, stmt->loc);
  (block->body = context_.evaluate(value))->next = stmt;
  return block;
}

void Parser::parse_statement_after(const Attribute* attributes, tree::StmtList& out) {
  const Loc at = loc();
  if (accept(TokenKind::Semicolon)) return;
  if (is(TokenKind::LeftBrace)) {
    Stmt* block = context_.statement(StmtKind::Block, at);
    block->body = parse_substatement();
    return out.append(block);
  }
  const Word first = word();
  switch (first) {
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
      context_.fail(at, "a label must be in a switch, and not in a branch or a loop inside of it");
    case Word::Return: out.append(parse_return()); break;
    case Word::Break:
    case Word::Continue:
      if (!(first == Word::Break ? state_.can_break : state_.can_continue))
        context_.fail(at, "{}",
                      first == Word::Break ? "'break' is not inside of a loop or a switch"
                                           : "'continue' is not inside of a loop");
      advance();
      out.append(
          context_.statement(first == Word::Break ? StmtKind::Break : StmtKind::Continue, at));
      break;
    case Word::Discard:
      advance();
      out.append(context_.evaluate(discard(context_, at)));
      break;
    default:
      if (names_effect_state()) return skip_effect_state();
      if (starts_declaration()) return parse_declaration(attributes, &out);
      out.append(context_.evaluate(concrete(context_, parse_expression())));
      out.last->loc = at;
  }
  expect(TokenKind::Semicolon);
}

void Parser::parse_statement(tree::StmtList& out) {
  const Nested nested(*this);
  with_recovery([&] { parse_statement_after(parse_attributes(), out); });
}

}  // namespace shale::hlsl
