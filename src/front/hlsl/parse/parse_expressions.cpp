// Binary, unary and conditional operators, and casts.
#include "front/common/precedence.h"
#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

bool is_right_paren(TokenKind kind) { return kind == TokenKind::RightParen; }

}  // namespace

TypedExpr Parser::parse_expression() {
  TypedExpr term = parse_assignment();
  while (accept(TokenKind::Comma)) {
    const TypedExpr next = parse_assignment();
    term = checked([&] { return exprs_.then(concrete(exprs_, term), next); }, term, next);
  }
  return term;
}

TypedExpr Parser::parse_assignment() {
  TypedExpr left = parse_unary();
  if (here_.kind <= TokenKind::Semicolon) return left;  // no operator follows
  parse_operators(left);
  if (is(TokenKind::Question)) left = parse_conditional_arms(left);
  const TokenKind op = here_.kind;
  if (op < TokenKind::PlusAssign || op > TokenKind::Assign) return left;
  const auto nested = nest();
  const Loc at = loc();
  advance();
  const TypedExpr right = parse_assignment();
  return checked([&] { return assign(exprs_, op, left, right, at); }, left, right);
}

TypedExpr Parser::parse_conditional() {
  TypedExpr test = parse_unary();
  parse_operators(test);
  return is(TokenKind::Question) ? parse_conditional_arms(test) : test;
}

// Parses `? yes : no`.
TypedExpr Parser::parse_conditional_arms(const TypedExpr& test) {
  const auto nested = nest();
  const Loc at = loc();
  advance();
  const TypedExpr yes = parse_expression();
  expect(TokenKind::Colon);
  const TypedExpr no = parse_assignment();
  return checked([&] { return conditional(exprs_, test, yes, no, at); }, test, yes, no);
}

TypedExpr Parser::call_operator(std::string_view symbol, const TypedExpr& object,
                                TypedExprs arguments, Loc at) {
  return calls_.call_operator(symbol, at, {object, {}, arguments, at, state_.is_unevaluated});
}

// Extends `left` over all the binary operators that follow it.
void Parser::parse_operators(TypedExpr& left) {
  const auto precedence = [this] {
    const bool ends_arguments =
        state_.in_template_arguments && (is(TokenKind::Greater) || is(TokenKind::ShiftRight));
    return ends_arguments ? 0 : binary_precedence(here_.kind);
  };
  const auto take_operator = [this] {
    pp::Token op = token();
    op.kind = here_.kind;
    advance();
    return op;
  };
  const auto combine = [this](const pp::Token& op, const TypedExpr& a, const TypedExpr& b) {
    const auto check = [&] {
      return a.type->is(Kind::Struct) || b.type->is(Kind::Struct)
                 ? call_operator(punctuator(op.kind), a, {b}, op.loc)
                 : binary(exprs_, op.kind, a, b, op.loc);
    };
    return checked(check, a, b);
  };
  front::parse_binary_operators(
      left, 1, precedence, take_operator, [this] { return parse_unary(); }, combine);
}

TypedExpr Parser::parse_sizeof() {
  const Loc at = loc();
  advance();
  const Position start = here_;
  const ScopedValue unevaluated(state_.is_unevaluated, true);
  const Type* type = accept(TokenKind::LeftParen) ? try_type(is_right_paren) : nullptr;
  if (type != nullptr) {
    advance();
    type = templates_.completed(type);
    require_independent({type});
  } else {
    here_ = start;
    type = required(parse_unary()).type;
  }
  if (type->is_numeric() && is_literal(type->base))
    exprs_.fail(at, "a literal has no size; give it a suffix");
  return exprs_.integer(size_of(exprs_, type, at), exprs_.types.uint, at);
}

// A fast path for the most common operands: numbers and variables.
TypedExpr Parser::parse_unary() {
  const Symbol* symbol =
      is_name() && !token(1).is(TokenKind::Colon) ? symbols_.find(token().name) : nullptr;
  if (!is(TokenKind::Number) && (symbol == nullptr || symbol->is != Symbol::Is::Value))
    return parse_other_unary();
  const Loc at = loc();
  if (symbol != nullptr) advance();
  const TypedExpr term = symbol != nullptr ? exprs_.use(symbol->value, at) : parse_number();
  if (!is(TokenKind::Dot) && !is(TokenKind::LeftBracket) && !is(TokenKind::LeftParen) &&
      !is(TokenKind::PlusPlus) && !is(TokenKind::MinusMinus))
    return term;
  const auto nested = nest();
  return parse_postfix(term);
}

// Starts at the `)` that follows the type.
TypedExpr Parser::parse_cast(const Type* type, Loc at) {
  advance();
  type = templates_.completed(type);
  require_independent({type});
  const TypedExpr operand = parse_unary();
  u32 ahead = 0;
  while (token(ahead).is(TokenKind::RightParen)) ++ahead;
  const bool is_accessed =
      token(ahead).is(TokenKind::Dot) || token(ahead).is(TokenKind::LeftBracket);
  return checked([&] { return explicit_cast(exprs_, operand, type, is_accessed, at); }, operand);
}

TypedExpr Parser::parse_other_unary() {
  const auto nested = nest();
  const TokenKind op = here_.kind;
  const Loc at = loc();
  switch (op) {
    case TokenKind::Plus:
    case TokenKind::Minus:
    case TokenKind::Bang:
    case TokenKind::Tilde: {
      advance();
      const TypedExpr operand = parse_unary();
      const auto check = [&] {
        return operand.type->is(Kind::Struct) ? call_operator(punctuator(op), operand, {}, at)
                                              : unary(exprs_, op, operand, at);
      };
      return checked(check, operand);
    }
    case TokenKind::PlusPlus:
    case TokenKind::MinusMinus: {
      advance();
      const TypedExpr operand = parse_unary();
      return checked([&] { return increment(exprs_, op, operand, false, at); }, operand);
    }
    case TokenKind::LeftParen: break;
    default: return word() == Word::Sizeof ? parse_sizeof() : parse_postfix(parse_primary());
  }
  advance();
  if (const Type* type = try_type(is_right_paren)) return parse_cast(type, at);
  TypedExpr inner;
  {
    const auto in_parentheses = leave_template_arguments();
    inner = parse_expression();
  }
  expect(TokenKind::RightParen);
  // An operand after an erroneous `(...)` suggests a cast to a misspelled type. Abandon it quietly,
  // since a second, syntax error would only mislead.
  if (is(TokenKind::Identifier) || is(TokenKind::Number)) required(inner);
  return parse_postfix(inner);
}

}  // namespace shale::hlsl
