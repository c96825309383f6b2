// Parses expressions and initializers.
#include "front/common/precedence.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

Expr* Parser::parse_expression() {
  Expr* expr = parse_assignment();
  while (at(Comma)) {
    const Loc loc = advance().loc;
    expr = sequence(builder_, expr, parse_assignment(), loc);
  }
  return expr;
}

// Most operands have no prefix or postfix operator, so the functions that parse those are called
// only when an operator is seen.
SHALE_ALWAYS_INLINE inline Expr* Parser::parse_unary() {
  if (token_->kind > LeftParen) return parse_prefixed();
  Expr* expr = parse_primary();
  const bool has_postfix = at(Dot) || at(LeftBracket) || at(PlusPlus) || at(MinusMinus);
  return has_postfix ? parse_postfix(expr) : expr;
}

Expr* Parser::parse_assignment() {
  const front::Nested nested = nest();
  Expr* left = parse_unary();
  if (token_->kind <= Semicolon) return left;
  left = parse_operators(left, 1);
  if (at(Question)) left = parse_ternary(left);
  if (token_->kind < PlusAssign || token_->kind > Assign) return left;
  const Token& op = advance();
  return assign(builder_, op.kind, left, parse_assignment(), op.loc);
}

Expr* Parser::parse_conditional() {
  Expr* condition = parse_binary(1);
  return at(Question) ? parse_ternary(condition) : condition;
}

Expr* Parser::parse_ternary(Expr* condition) {
  const Loc loc = advance().loc;
  const auto inside = current_.enter_branch();
  Expr* yes = parse_expression();
  expect(Colon);
  return conditional(builder_, condition, yes, parse_assignment(), loc);
}

Expr* Parser::parse_binary(int lowest_precedence) {
  return parse_operators(parse_unary(), lowest_precedence);
}

Expr* Parser::parse_operators(Expr* left, int lowest_precedence) {
  front::parse_binary_operators(
      left, lowest_precedence, [this] { return pp::binary_precedence(token_->kind); },
      [this] { return *token_++; },
      [this] {
        const front::Nested nested = nest();
        return parse_unary();
      },
      [this](const Token& op, Expr* a, Expr* b) {
        return binary(builder_, op.kind, a, b, op.loc);
      });
  return left;
}

Expr* Parser::parse_prefixed() {
  const bool steps = at(PlusPlus) || at(MinusMinus);
  if (!steps && !at(Minus) && !at(Plus) && !at(Bang) && !at(Tilde)) expected("an expression");
  const front::Nested nested = nest();
  const Token& op = advance();
  Expr* operand = parse_unary();
  return steps ? increment(builder_, op.kind, operand, false, op.loc)
               : unary(builder_, op.kind, operand, op.loc);
}

Expr* Parser::parse_postfix(Expr* expr) {
  while (true) {
    const Token& token = *token_;
    if (accept(LeftBracket)) {
      Expr* index = parse_expression();
      expect(RightBracket);
      expr = subscript(builder_, expr, index, token.loc);
    } else if (accept(Dot)) {
      if (!at(Identifier)) expected("the name of a member");
      const Token& name = advance();
      if (at(LeftParen) &&
          (env_.text(name.name) == "length" || env_.text(name.name) == "length64")) {
        advance();
        expect(RightParen);
        const bool is_wide = env_.text(name.name) == "length64";
        expr = length_of(builder_, expr, name.loc, is_wide ? Scalar::I64 : Scalar::I32);
      } else {
        expr = select_field(builder_, expr, name.name, name.loc);
      }
    } else if (accept(PlusPlus) || accept(MinusMinus)) {
      expr = increment(builder_, token.kind, expr, true, token.loc);
    } else {
      return expr;
    }
  }
}

Expr* Parser::parse_primary() {
  if (at(Number)) return number_literal(builder_, symbols_, advance());
  if (at(Identifier) && !token_[1].is(LeftParen) && keyword() == Keyword::None) {
    const Symbol* symbol = symbols_.find(token_->name);
    if (symbol != nullptr && symbol->kind != Symbol::Kind::Type) {
      const Token& name = *token_++;
      return identifier(builder_, symbols_, shader_, name.name, name.loc);
    }
  }
  if (accept(LeftParen)) {
    if (env_.has(NV_explicit_typecast) && at_type() && at_declaration()) return parse_cast();
    Expr* inner = parse_expression();
    expect(RightParen);
    return inner;
  }
  const Token& token = *token_;
  if (accept(String)) {
    while (at(String)) advance();
    return string_literal(builder_, {&token, token_});
  }
  const Word meaning = word(token);
  if (meaning.keyword == Keyword::Boolean)
    return builder_.constant(builder_.module.boolean(meaning.value != 0), advance().loc);
  if (!at(Identifier)) expected("an expression");
  if (peek().is(LeftParen) || at_type()) return parse_call();
  return identifier(builder_, symbols_, shader_, expect_identifier("an expression").name,
                    token.loc);
}

// This is not inlined, so that the argument list does not add to the stack frame of each nested
// parenthesis.
SHALE_NOINLINE Expr* Parser::parse_call() {
  const Token& token = *token_;
  const Word meaning = word(token);
  ExprVector arguments;
  // `texture2D` is a type in Vulkan's GLSL and a function in OpenGL's. Before `(`, it is the
  // function.
  if (meaning.keyword == Keyword::Type && peek().is(LeftParen) && env_.is(variant::kOpenGl) &&
      types_[TypeId{meaning.value}].is(TypeKind::Image)) {
    advance();
    parse_arguments(arguments);
    return call(builder_, symbols_, shader_, current_, token.name, arguments,
                {token.loc, token_[-1].loc});
  }
  if (at_type() && meaning.keyword != Keyword::Struct) {
    const TypeId type = parse_type();
    parse_arguments(arguments);
    return construct(builder_, type, arguments, token.loc);
  }
  if (meaning.keyword == Keyword::Flag && meaning.value == qualifier::kNonUniform) {
    advance();
    parse_arguments(arguments);
    return arguments.size() == 1 ? nonuniform(builder_, arguments[0])
                                 : builder_.fail(token.loc, "nonuniformEXT takes one argument");
  }
  expect_identifier("an expression");
  parse_arguments(arguments,
                  env_.has(NV_cooperative_matrix2) && env_.text(token.name).starts_with("coopMat"));
  return call(builder_, symbols_, shader_, current_, token.name, arguments,
              {token.loc, token_[-1].loc});
}

// `(type) operand`, after the opening parenthesis.
SHALE_NOINLINE Expr* Parser::parse_cast() {
  const front::Nested nested = nest();
  const Loc loc = token_->loc;
  const TypeId type = parse_type();
  expect(RightParen);
  return cast(builder_, type, parse_unary(), loc);
}

void Parser::parse_arguments(ExprVector& arguments, bool takes_functions) {
  expect(LeftParen);
  skip_void_list();
  if (accept(RightParen)) return;
  do {
    const Symbol* symbol =
        takes_functions && at(Identifier) && (peek().is(Comma) || peek().is(RightParen))
            ? symbols_.find(token_->name)
            : nullptr;
    if (symbol != nullptr && symbol->kind == Symbol::Kind::Functions) {
      arguments.push_back(function_operand(builder_, *symbol->functions, advance().loc));
    } else {
      arguments.push_back(parse_assignment());
    }
  } while (accept(Comma));
  expect(RightParen);
}

Expr* Parser::parse_initializer(TypeId type) {
  return at(LeftBrace) ? parse_initializer_list(type) : parse_assignment();
}

Expr* Parser::parse_initializer_list(TypeId id) {
  const front::Nested nested = nest();
  const Loc loc = advance().loc;
  const Type type = types_[id];
  if (accept(RightBrace)) return null_initializer(builder_, id, loc);
  env_.require_or_warn(k420Pack, loc, "an initializer list", "use a constructor");
  ExprVector items;
  do {
    if (at(LeftBrace) && peek().is(RightBrace))
      env_.report_nonportable(token_->loc, "only a whole initializer can be empty",
                              "write the zeros out");
    const bool is_extra = type.is(TypeKind::Struct) && items.size() >= type.count;
    items.push_back(
        parse_initializer(is_extra ? TypeId::None : builder_.module.types.part(id, items.size())));
  } while (accept(Comma) && !at(RightBrace));
  expect(RightBrace);
  return construct_from_list(builder_, id, items, loc);
}

}  // namespace shale::glsl
