#include "front/glsl/check/expressions.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

Expr* Parser::parse_expression() {
  Expr* expr = parse_assignment();
  while (at(Comma)) {
    const Loc loc = advance().loc;
    expr = sequence(context_, expr, parse_assignment(), loc);
  }
  return expr;
}

// Each level is called only once its operator has been seen: most operands have none.
[[gnu::always_inline]] inline Expr* Parser::parse_unary() {
  if (token_->kind > LeftParen) return parse_prefixed();
  Expr* expr = parse_primary();
  const bool has_postfix = at(Dot) || at(LeftBracket) || at(PlusPlus) || at(MinusMinus);
  return has_postfix ? parse_postfix(expr) : expr;
}

Expr* Parser::parse_assignment() {
  const Nested nested(*this);
  Expr* left = parse_unary();
  if (token_->kind <= Semicolon) return left;
  left = parse_operators(left, 1);
  if (at(Question)) left = parse_choice(left);
  if (token_->kind < PlusAssign || token_->kind > Assign) return left;
  const Token& op = advance();
  return assign(context_, op.kind, left, parse_assignment(), op.loc);
}

Expr* Parser::parse_conditional() {
  Expr* condition = parse_binary(1);
  return at(Question) ? parse_choice(condition) : condition;
}

Expr* Parser::parse_choice(Expr* condition) {
  const Loc loc = advance().loc;
  const Counted in_branch(context_.branches);
  Expr* yes = parse_expression();
  expect(Colon);
  return conditional(context_, condition, yes, parse_assignment(), loc);
}

Expr* Parser::parse_binary(int lowest_precedence) {
  return parse_operators(parse_unary(), lowest_precedence);
}

Expr* Parser::parse_operators(Expr* left, int lowest_precedence) {
  for (int precedence = 0;
       (precedence = pp::binary_precedence(token_->kind)) >= lowest_precedence;) {
    const Nested nested(*this);
    const Token& op = advance();
    Expr* right = parse_unary();
    if (pp::binary_precedence(token_->kind) > precedence)
      right = parse_operators(right, precedence + 1);
    left = binary(context_, op.kind, left, right, op.loc);
  }
  return left;
}

Expr* Parser::parse_prefixed() {
  const bool steps = at(PlusPlus) || at(MinusMinus);
  if (!steps && !at(Minus) && !at(Plus) && !at(Bang) && !at(Tilde)) expected("an expression");
  const Nested nested(*this);
  const Token& op = advance();
  Expr* operand = parse_unary();
  return steps ? increment(context_, op.kind, operand, false, op.loc)
               : unary(context_, op.kind, operand, op.loc);
}

Expr* Parser::parse_postfix(Expr* expr) {
  while (true) {
    const Token& token = *token_;
    if (accept(LeftBracket)) {
      Expr* index = parse_expression();
      expect(RightBracket);
      expr = subscript(context_, expr, index, token.loc);
    } else if (accept(Dot)) {
      if (!at(Identifier)) expected("the name of a member");
      const Token& name = advance();
      if (at(LeftParen) &&
          (context_.text(name.name) == "length" || context_.text(name.name) == "length64")) {
        advance();
        expect(RightParen);
        const bool is_wide = context_.text(name.name) != "length";
        if (is_wide) context_.require(with(EXT_shader_64bit_indexing), name.loc, "length64");
        expr = length_of(context_, expr, name.loc, is_wide ? Scalar::I64 : Scalar::I32);
      } else {
        expr = select_field(context_, expr, name.name, name.loc);
      }
    } else if (accept(PlusPlus) || accept(MinusMinus)) {
      expr = increment(context_, token.kind, expr, true, token.loc);
    } else {
      return expr;
    }
  }
}

Expr* Parser::parse_primary() {
  if (at(Number)) return number_literal(context_, advance());
  if (at(Identifier) && !token_[1].is(LeftParen) && keyword() == Keyword::None) {
    const Symbol* symbol = context_.scopes.find(token_->name);
    if (symbol != nullptr && symbol->kind != Symbol::Kind::Type) {
      const Token& name = *token_++;
      return identifier(context_, name.name, name.loc);
    }
  }
  if (accept(LeftParen)) {
    if (context_.language.has(NV_explicit_typecast) && at_type() && at_declaration())
      return parse_cast();
    Expr* inner = parse_expression();
    expect(RightParen);
    return inner;
  }
  const Token& token = *token_;
  if (accept(String)) {
    context_.require(with(EXT_debug_printf, EXT_abort, EXT_spirv_intrinsics), token.loc,
                     "a string literal");
    std::string text = string_literal(context_, token);
    while (at(String)) text += string_literal(context_, advance());
    return context_.constant(context_.module.string(text), token.loc);
  }
  const Word meaning = word(token);
  if (meaning.keyword == Keyword::Boolean)
    return context_.constant(context_.module.boolean(meaning.value != 0), advance().loc);
  if (!at(Identifier)) expected("an expression");
  if (peek().is(LeftParen) || at_type()) return parse_call();
  return identifier(context_, expect_identifier("an expression").name, token.loc);
}

// Apart from parse_primary, so that nested parentheses do not each hold an argument list.
[[gnu::noinline]] Expr* Parser::parse_call() {
  const Token& token = *token_;
  const Word meaning = word(token);
  ExprVector arguments;
  // Vulkan's types have the names of OpenGL's old functions.
  if (meaning.keyword == Keyword::Type && peek().is(LeftParen) &&
      context_.language.is(realm::kOpenGl) &&
      context_.types[TypeId{meaning.value}].is(TypeKind::Image)) {
    advance();
    parse_arguments(arguments);
    return call(context_, token.name, arguments, token.loc);
  }
  if (at_type() && meaning.keyword != Keyword::Struct) {
    const TypeId type = parse_type();
    parse_arguments(arguments);
    return construct(context_, type, arguments, token.loc);
  }
  if (meaning.keyword == Keyword::Flag && meaning.value == qualifier::kNonUniform) {
    advance();
    parse_arguments(arguments);
    return arguments.size() == 1 ? nonuniform(context_, arguments[0])
                                 : context_.fail(token.loc, "nonuniformEXT takes one argument");
  }
  expect_identifier("an expression");
  parse_arguments(arguments, context_.language.has(NV_cooperative_matrix2) &&
                                 context_.text(token.name).starts_with("coopMat"));
  return call(context_, token.name, arguments, token.loc);
}

// `(type) operand`, after the opening parenthesis.
[[gnu::noinline]] Expr* Parser::parse_cast() {
  const Nested nested(*this);
  const Loc loc = token_->loc;
  const TypeId type = parse_type();
  expect(RightParen);
  Expr* operand = parse_unary();
  if (context_.types[type].is_aggregate())
    return context_.fail(loc, "there is no cast to an array or a struct; use a constructor");
  return construct(context_, type, {operand}, loc);
}

void Parser::parse_arguments(ExprVector& arguments, bool takes_functions) {
  expect(LeftParen);
  if (const Word first = word(*token_); first.keyword == Keyword::Type &&
                                        TypeId{first.value} == TypeId::Void &&
                                        peek().is(RightParen))
    advance();
  if (accept(RightParen)) return;
  do {
    const Symbol* symbol =
        takes_functions && at(Identifier) && (peek().is(Comma) || peek().is(RightParen))
            ? context_.scopes.find(token_->name)
            : nullptr;
    if (symbol != nullptr && symbol->kind == Symbol::Kind::Functions) {
      arguments.push_back(
          context_.make(ExprKind::FunctionOperand, TypeId::Void, advance().loc, {}));
      arguments.back()->function = symbol->functions;
      arguments.back()->flags = tree::expr_flag::kVaries;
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
  const Nested nested(*this);
  const Loc loc = advance().loc;
  const Type type = context_.types[id];
  if (accept(RightBrace)) {
    if (id == TypeId::None ||
        !context_.require(with(EXT_null_initializer), loc, "an empty initializer"))
      return context_.error_expr;
    if (type.has(ir::holds::kOpaque | ir::holds::kRuntimeArray | ir::holds::kPointer))
      return context_.fail(loc, "a '{}' has no null value", context_.name_of(id));
    return context_.constant(context_.module.zero(id), loc);
  }
  context_.require_or_forgive(k420Pack, loc, "an initializer list", "use a constructor");
  ExprVector items;
  do {
    if (at(LeftBrace) && peek().is(RightBrace))
      report_breach(context_, token_->loc, "only a whole initializer can be empty",
                    "write the zeros out");
    const bool is_extra = type.is(TypeKind::Struct) && items.size() >= type.count;
    items.push_back(
        parse_initializer(is_extra ? TypeId::None : context_.types.part(id, items.size())));
  } while (accept(Comma) && !at(RightBrace));
  expect(RightBrace);
  return construct_from_list(context_, id, items, loc);
}

}  // namespace shale::glsl
