#include <cmath>

#include "front/hlsl/check/overloads.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

// Whether a cast between them only regroups the scalars of an aggregate.
bool have_same_scalars(const Type* to, const Type* from) {
  const auto is_plain = [](const Type* type) {
    return !holds_bit_field(type) && !holds_object(type);
  };
  return (to->is_aggregate() || from->is_aggregate()) && !to->is(Kind::Matrix) && is_plain(to) &&
         is_plain(from) && leaf_count(to) > 1 && leaf_count(to) == leaf_count(from) &&
         bases_in(to) == bases_in(from);
}

}  // namespace

TypedExpr Parser::parse_expression() {
  TypedExpr term = parse_assignment();
  while (accept(TokenKind::Comma)) {
    const TypedExpr next = parse_assignment();
    term = context_.then(concrete(context_, term), next);
  }
  return term;
}

TypedExpr Parser::parse_assignment() {
  TypedExpr left = parse_unary();
  if (here_.kind <= TokenKind::Semicolon) return left;
  parse_operators(left, 1);
  if (is(TokenKind::Question)) left = parse_choice(left);
  const TokenKind op = here_.kind;
  if (op < TokenKind::PlusAssign || op > TokenKind::Assign) return left;
  const Nested nested(*this);
  const Loc at = loc();
  advance();
  return assign(context_, op, left, parse_assignment(), at);
}

TypedExpr Parser::parse_conditional() {
  const TypedExpr test = parse_binary(1);
  return is(TokenKind::Question) ? parse_choice(test) : test;
}

TypedExpr Parser::parse_choice(const TypedExpr& test) {
  const Nested nested(*this);
  const Loc at = loc();
  advance();
  const TypedExpr yes = parse_expression();
  expect(TokenKind::Colon);
  return conditional(context_, test, yes, parse_assignment(), at);
}

TypedExpr Parser::parse_binary(int least_precedence) {
  TypedExpr left = parse_unary();
  parse_operators(left, least_precedence);
  return left;
}

void Parser::parse_operators(TypedExpr& left, int least_precedence) {
  while (binary_precedence(here_.kind) >= least_precedence &&
         !(state_.in_template_arguments && is_closing_angle() && !is(TokenKind::GreaterEqual))) {
    const TokenKind op = here_.kind;
    const Loc at = loc();
    advance();
    TypedExpr right = parse_unary();
    if (binary_precedence(here_.kind) > binary_precedence(op))
      parse_operators(right, binary_precedence(op) + 1);
    left = left.type->is(Kind::Struct) || right.type->is(Kind::Struct)
               ? call_operator(punctuator(op), left, {right}, at)
               : binary(context_, op, left, right, at);
  }
}

TypedExpr Parser::parse_sizeof() {
  const Loc at = loc();
  advance();
  const Position start = here_;
  const Changed unevaluated(state_.is_unevaluated, true);
  const Type* type = accept(TokenKind::LeftParen)
                         ? try_type([](TokenKind kind) { return kind == TokenKind::RightParen; })
                         : nullptr;
  if (type != nullptr) {
    advance();
    type = completed(type);
    if (type->is_dependent()) throw Abandoned{};
  } else {
    here_ = start;
    type = parse_unary().type;
  }
  if (type->is_numeric() && is_literal(type->base))
    context_.fail(at, "a literal has no size; give it a suffix");
  return context_.integer(size_of(context_, type, at), context_.types.uint, at);
}

// Most operands are a number or a variable, and need none of the levels below.
TypedExpr Parser::parse_unary() {
  const Symbol* symbol =
      is_name() && !token(1).is(TokenKind::Colon) ? context_.symbols.find(token().name) : nullptr;
  if (!is(TokenKind::Number) && (symbol == nullptr || symbol->is != Symbol::Is::Value))
    return parse_other_unary();
  const Loc at = loc();
  const TypedExpr term =
      symbol == nullptr ? parse_number() : (advance(), context_.use(symbol->value, at));
  if (!is(TokenKind::Dot) && !is(TokenKind::LeftBracket) && !is(TokenKind::LeftParen) &&
      !is(TokenKind::PlusPlus) && !is(TokenKind::MinusMinus))
    return term;
  const Nested nested(*this);
  return parse_postfix(term);
}

TypedExpr Parser::parse_other_unary() {
  const Nested nested(*this);
  const TokenKind op = here_.kind;
  const Loc at = loc();
  switch (op) {
    case TokenKind::Plus:
    case TokenKind::Minus:
    case TokenKind::Bang:
    case TokenKind::Tilde: {
      advance();
      const TypedExpr operand = parse_unary();
      return operand.type->is(Kind::Struct) ? call_operator(punctuator(op), operand, {}, at)
                                            : unary(context_, op, operand, at);
    }
    case TokenKind::PlusPlus:
    case TokenKind::MinusMinus: advance(); return increment(context_, op, parse_unary(), false, at);
    case TokenKind::LeftParen: break;
    default: return word() == Word::Sizeof ? parse_sizeof() : parse_postfix(parse_primary());
  }
  advance();
  if (const Type* type = try_type([](TokenKind kind) { return kind == TokenKind::RightParen; })) {
    advance();
    type = completed(type);
    if (type->is_dependent()) throw Abandoned{};
    const TypedExpr operand = parse_unary();
    // A cast that only takes a part of a place leaves it a place.
    const bool is_place = operand.access == Access::Writable && operand.type->is_numeric() &&
                          type->is_numeric() && type->base == operand.type->base &&
                          type->size() < operand.type->size() && !operand.type->is(Kind::Matrix) &&
                          !type->is(Kind::Matrix);
    if (is_place)
      return member(context_, context_.symbols, operand,
                    context_.names.intern(std::string_view("xyzw", type->size())), at);
    // So does one between aggregates of the same scalars, unless a member is taken of it.
    u32 ahead = 0;
    while (token(ahead).is(TokenKind::RightParen)) ++ahead;
    const bool is_view =
        operand.access == Access::Writable && have_same_scalars(type, operand.type) &&
        !token(ahead).is(TokenKind::Dot) && !token(ahead).is(TokenKind::LeftBracket);
    return is_view ? converted_place(context_, operand, type->plain)
                   : cast(context_, operand, type, at);
  }
  TypedExpr inner;
  {
    const Changed plain(state_.in_template_arguments, false);
    inner = parse_expression();
  }
  expect(TokenKind::RightParen);
  return parse_postfix(inner);
}

TypedExpr Parser::parse_index() {
  const Changed plain(state_.in_template_arguments, false);
  expect(TokenKind::LeftBracket);
  const TypedExpr index = parse_expression();
  expect(TokenKind::RightBracket);
  return index;
}

TypedExpr Parser::parse_postfix(TypedExpr term) {
  while (true) {
    const Loc at = loc();
    const TokenKind op = here_.kind;
    if (accept(TokenKind::Dot)) {
      term = parse_member(term);
    } else if (op == TokenKind::LeftBracket) {
      const TypedExpr index = parse_index();
      term = as_place(context_, term);
      term = term.type->is(Kind::Struct) ? call_operator("[]", term, {index}, at)
                                         : subscript(context_, term, index, at);
    } else if (op == TokenKind::LeftParen) {
      if (!term.type->is(Kind::Struct))
        context_.fail(term.loc, "this is '{}', which cannot be called", name_of(term.type));
      term = call_operator("()", term, parse_arguments(), at);
    } else if (accept(TokenKind::PlusPlus) || accept(TokenKind::MinusMinus)) {
      term = increment(context_, op, term, true, at);
    } else {
      return term;
    }
  }
}

TypedExpr Parser::parse_member(const TypedExpr& given) {
  const TypedExpr whole = given.type->is(ObjectKind::Constants)
                              ? context_.resources.contents_of(given)
                              : as_place(context_, given);
  accept(Word::Template);
  const Symbol* outer =
      is_name() && token(1).is(TokenKind::Less) && whole.type->is(Kind::Struct) &&
              context_.symbols.find_in(whole.type->record->scope, token().name) == nullptr
          ? context_.symbols.find(token().name)
          : nullptr;
  const bool names_base =
      is_double_colon(1) || (outer != nullptr && outer->is == Symbol::Is::Template &&
                             outer->generic->form == Template::Form::Struct);
  if (names_base && whole.type->is(Kind::Struct)) {
    const Named named = parse_name();
    if (named.symbol == nullptr) undeclared(named);
    if (named.symbol->is != Symbol::Is::Field) return parse_call(named, whole);
    const TypedExpr base = as_base(context_, whole, named.symbol->type);
    if (base.node == nullptr)
      context_.fail(named.loc, "'{}' is not a base of '{}'", name_of(named.symbol->type),
                    name_of(whole.type));
    return member(context_, context_.symbols, base, named.name, named.loc);
  }
  Named named;
  named.loc = loc();
  named.name = word() == Word::Operator ? parse_operator_name() : expect_name();
  if (whole.type->is(ObjectKind::Image) && is(TokenKind::LeftBracket)) {
    const char* expected_name = whole.type->object->has(trait::kMultisampled) ? "sample" : "mips";
    if (context_.text(named.name) == expected_name) {
      const TypedExpr level = parse_index();
      return texel_of(context_, whole, parse_index(), &level, named.loc);
    }
  }
  if (whole.type->is(Kind::Object) && !whole.type->is_patch() &&
      (is(TokenKind::LeftParen) || is(TokenKind::Less)))
    return parse_call(named, whole);
  if (whole.type->is(Kind::Struct)) {
    named.qualifier = whole.type->record->scope;
    named.symbol = context_.symbols.find_in(named.qualifier, named.name);
    if (named.symbol != nullptr &&
        (named.symbol->is == Symbol::Is::Function || named.symbol->is == Symbol::Is::Template))
      return parse_call(named, whole);
    if (named.symbol == nullptr && lost_names_.find(raw(named.name)) != nullptr) throw Abandoned{};
  }
  const TypedExpr part = member(context_, context_.symbols, whole, named.name, named.loc);
  if (named.symbol != nullptr) last_member_ = {named.symbol, part.node};
  return part;
}

TypedExpr Parser::parse_number() {
  const Loc at = loc();
  std::string_view swizzle;
  if (numbers_.empty()) numbers_.resize(context_.names.size());
  auto& known = numbers_[raw(token().name)];
  const TypedExpr number = known.first
                               ? context_.constant(known.first, known.second, at)
                               : number_literal(context_, context_.text(token().name), at, swizzle);
  if (swizzle.empty()) known = {number.node->value, number.type};
  advance();
  if (is(TokenKind::Hash) && token(1).is(TokenKind::Identifier) &&
      context_.text(token(1).name) == "INF") {
    seek(here_.at + 2);
    return context_.constant(
        context_.module.scalar(Scalar::F32, encode_float(HUGE_VAL, Scalar::F32)),
        context_.types.real, at);
  }
  TypedExpr term = number;
  while (!swizzle.empty()) {
    const std::string_view letters = swizzle.substr(0, swizzle.find('.'));
    term = member(context_, context_.symbols, term, context_.names.intern(letters), at);
    swizzle.remove_prefix(std::min(letters.size() + 1, swizzle.size()));
  }
  return term;
}

TypedExpr Parser::this_object(Loc at) {
  Function* function = context_.function;
  if (function == nullptr || function->self == nullptr)
    context_.fail(at, "only a method that is not static has an object");
  return context_.variable(function->self, function->owner->type, at,
                           function->is_const ? Access::ReadOnly : Access::Writable);
}

TypedExpr Parser::parse_named_value() {
  const Named named = parse_name();
  if (named.type != nullptr) {
    if (named.type->is_dependent()) throw Abandoned{};
    if (!is(TokenKind::LeftParen))
      context_.fail(named.loc, "'{}' is a type, not a value", context_.text(named.name));
    return construct(context_, completed(named.type), parse_arguments(), named.loc);
  }
  if (named.symbol == nullptr && !is(TokenKind::LeftParen)) {
    // A variable is in scope in its own initializer, where it has no value yet.
    const Declared* own = state_.initialized;
    if (own == nullptr || own->name != named.name || named.qualifier != nullptr ||
        own->type == nullptr || !own->type->is_numeric())
      undeclared(named);
    context_.warn("uninitialized", named.loc,
                  formatted("'{}' has no value in its own initializer", context_.text(named.name)));
    return context_.expand(own->type->plain, named.loc, {}, Does::Vary,
                           [](Emitter& e, Values) { return e.module.undef(e.expr.type); });
  }
  const Symbol::Is is_a = named.symbol != nullptr ? named.symbol->is : Symbol::Is::Function;
  if (is_a == Symbol::Is::Value) return context_.use(named.symbol->value, named.loc);
  if (is_a == Symbol::Is::Namespace)
    context_.fail(named.loc, "'{}' is a namespace, not a value", context_.text(named.name));
  if (is_a == Symbol::Is::Template && named.symbol->generic->form == Template::Form::Variable) {
    const TypeVector arguments = parse_template_arguments();
    if (any_is_dependent(arguments)) throw Abandoned{};
    return context_.use(instantiate(*named.symbol->generic, arguments, named.loc)->value,
                        named.loc);
  }
  if (is_a != Symbol::Is::Field) return parse_call(named, {});
  const TypedExpr base = as_base(context_, this_object(named.loc), named.symbol->type);
  if (base.node == nullptr)
    context_.fail(named.loc, "'{}' is a field of another struct", context_.text(named.name));
  return field_of(context_, base, named.symbol->type->record->fields[named.symbol->field],
                  named.loc);
}

TypedExpr Parser::parse_primary() {
  const Loc at = loc();
  if (starts_name() || word() == Word::Operator) return parse_named_value();
  if (is(TokenKind::Number)) return parse_number();
  if (is(TokenKind::String)) {
    std::string text;
    for (; is(TokenKind::String); advance())
      text += pp::string_contents(context_.text(token().name));
    return context_.constant(context_.module.string(text), context_.types.string, at);
  }
  if (accept(Word::True)) return context_.integer(1, context_.types.boolean, at);
  if (accept(Word::False)) return context_.integer(0, context_.types.boolean, at);
  if (accept(Word::This)) return this_object(at);
  if (word() != Word::Modifier && word() != Word::Typename) expected("a value");
  const Type* type = parse_type();
  if (type->is_dependent()) throw Abandoned{};
  return construct(context_, type, parse_arguments(), at);
}

}  // namespace shale::hlsl
