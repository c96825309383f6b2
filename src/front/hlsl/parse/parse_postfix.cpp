// Primary expressions, and the members, subscripts and calls that follow them.
#include <algorithm>
#include <limits>
#include <string>

#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

TypedExpr Parser::parse_index() {
  const auto in_brackets = leave_template_arguments();
  expect(TokenKind::LeftBracket);
  const TypedExpr index = parse_expression();
  expect(TokenKind::RightBracket);
  return index;
}

TypedExprVector Parser::parse_arguments() {
  const auto in_parentheses = leave_template_arguments();
  TypedExprVector arguments;
  expect(TokenKind::LeftParen);
  if (!is(TokenKind::RightParen)) {
    do {
      arguments.push_back(parse_assignment());
    } while (accept(TokenKind::Comma));
  }
  expect(TokenKind::RightParen);
  return arguments;
}

TypedExpr Parser::parse_postfix(TypedExpr term) {
  while (true) {
    const Loc at = loc();
    const TokenKind op = here_.kind;
    if (accept(TokenKind::Dot)) {
      term = parse_member(term);
    } else if (op == TokenKind::LeftBracket) {
      const TypedExpr index = parse_index();
      const auto check = [&] {
        const TypedExpr whole = as_place(exprs_, term);
        return whole.type->is(Kind::Struct) ? call_operator("[]", whole, {index}, at)
                                            : subscript(exprs_, whole, index, at);
      };
      term = checked(check, term, index);
    } else if (op == TokenKind::LeftParen) {
      if (!is_error(term) && !term.type->is(Kind::Struct))
        exprs_.fail({term.loc, DiagnosticId::TypeMismatch}, "this is '{}', which cannot be called",
                    name_of(term.type));
      const TypedExprVector arguments = parse_arguments();
      term = checked([&] { return call_operator("()", term, arguments, at); }, term, arguments);
    } else if (accept(TokenKind::PlusPlus) || accept(TokenKind::MinusMinus)) {
      term = checked([&] { return increment(exprs_, op, term, true, at); }, term);
    } else {
      return term;
    }
  }
}

// Starts after the function's name. `object` has no node unless a dot precedes that name.
TypedExpr Parser::parse_call(const Named& named, const TypedExpr& object) {
  TypeVector template_arguments;
  if (is(TokenKind::Less)) {
    template_arguments = parse_template_arguments();
    require_independent(template_arguments);
    const bool is_built_in = (object.node != nullptr && object.type->is(Kind::Object)) ||
                             (named.symbol != nullptr && named.symbol->is == Symbol::Is::Intrinsic);
    for (const Type*& argument : template_arguments) {
      if (is_built_in) argument = templates_.completed(argument);
    }
  }
  if (!is(TokenKind::LeftParen))
    exprs_.fail(named.loc, "'{}' is a function; is a call missing?", exprs_.text(named.name));
  const TypedExprVector arguments = parse_arguments();
  const CallOperands operands{object, template_arguments, arguments, previous_loc(),
                              state_.is_unevaluated};
  return checked([&] { return calls_.call(named, operands); }, arguments);
}

// Starts at the `(` of `float3(1, 2, 3)`.
TypedExpr Parser::parse_constructor(const Type* type, Loc at) {
  const TypedExprVector arguments = parse_arguments();
  return checked([&] { return construct(exprs_, type, arguments, at); }, arguments);
}

// Whether the name after a dot is qualified by a base, as in `a.Base::x` or `a.Base<int>::x`.
bool Parser::names_base(const Record& record) {
  if (is_double_colon(1)) return true;
  if (!is_name() || !token(1).is(TokenKind::Less) ||
      symbols_.find_in(record.scope, token().name) != nullptr)
    return false;
  const Symbol* outer = symbols_.find(token().name);
  return outer != nullptr && outer->is_template(Template::Form::Struct);
}

// Starts at the token after the dot.
TypedExpr Parser::parse_member(const TypedExpr& given) {
  accept(Word::Template);
  if (is_error(given)) {
    parse_name_or_operator();
    if (is_double_colon() || may_open_template_arguments()) throw Abandoned{};
    return given;
  }
  const TypedExpr whole = accessed_object(exprs_, given);
  const Type* type = whole.type;
  if (type->is(Kind::Struct) && names_base(*type->record)) {
    const Named named = parse_known_name();
    if (named.symbol->is != Symbol::Is::Field) return parse_call(named, whole);
    const TypedExpr part = field_of_object(exprs_, whole, *named.symbol, named.loc);
    if (part.node == nullptr)
      exprs_.fail(named.loc, "'{}' is not a base of '{}'", name_of(named.symbol->type),
                  name_of(type));
    return part;
  }
  Named named;
  named.loc = loc();
  named.name = parse_name_or_operator();
  // `texture.mips[level][position]` and `texture.sample[index][position]`
  if (type->is(ObjectKind::Image) && is(TokenKind::LeftBracket) &&
      exprs_.text(named.name) == (type->object->has(trait::kMultisampled) ? "sample" : "mips")) {
    const TypedExpr level = parse_index();
    const TypedExpr position = parse_index();
    return checked([&] { return texel_of(exprs_, whole, position, &level, named.loc); }, level,
                   position);
  }
  if (type->is(Kind::Object) && !type->is_patch() &&
      (is(TokenKind::LeftParen) || is(TokenKind::Less)))
    return parse_call(named, whole);
  if (type->is(Kind::Struct)) {
    named.qualifier = type->record->scope;
    named.symbol = symbols_.find_in(named.qualifier, named.name);
    if (named.symbol != nullptr &&
        (named.symbol->is == Symbol::Is::Function || named.symbol->is == Symbol::Is::Template))
      return parse_call(named, whole);
    if (named.symbol == nullptr && undeclared_.is_excused(named.name)) throw Abandoned{};
  }
  const TypedExpr part =
      checked([&] { return member(exprs_, symbols_, whole, named.name, named.loc); });
  if (may_open_template_arguments()) required(part);
  if (named.symbol != nullptr) last_member_ = {named.symbol, part.node};
  return part;
}

TypedExpr Parser::parse_number() {
  const Loc at = loc();
  std::string_view swizzles;  // `1.xxx` is one token
  if (numbers_.empty()) numbers_.resize(symbols_.names().size());
  auto& known = numbers_[raw(token().name)];
  TypedExpr term = known.first ? exprs_.constant(known.first, known.second, at)
                               : number_literal(exprs_, exprs_.text(token().name), at, swizzles);
  if (swizzles.empty()) known = {term.node->value, term.type};
  advance();
  // `1.#INF`
  if (is(TokenKind::Hash) && token(1).is(TokenKind::Identifier) &&
      exprs_.text(token(1).name) == "INF") {
    seek(here_.at + 2);
    const u64 bits = encode_float(std::numeric_limits<double>::infinity(), Scalar::F32);
    return exprs_.constant(exprs_.module.scalar(Scalar::F32, bits), exprs_.types.real, at);
  }
  while (!swizzles.empty()) {
    const std::string_view letters = swizzles.substr(0, swizzles.find('.'));
    term = member(exprs_, symbols_, term, symbols_.intern(letters), at);
    swizzles.remove_prefix(std::min(letters.size() + 1, swizzles.size()));
  }
  return term;
}

TypedExpr Parser::value_of_undeclared(const Named& named) {
  // A local is in scope in its own initializer, but enters the symbol table only afterwards.
  const Declared* own = state_.initialized;
  if (own != nullptr && own->name == named.name && named.qualifier == nullptr &&
      own->type != nullptr && own->type->is_numeric()) {
    exprs_.warn("uninitialized", named.loc,
                formatted("'{}' has no value in its own initializer", exprs_.text(named.name)));
    return intrinsic_node(exprs_, kUndefined, own->type->plain, named.loc, {});
  }
  // If the name was meant as a type, what follows cannot be parsed as an expression.
  if (may_open_template_arguments() || is_name()) undeclared_.fail(named);
  return checked([&]() -> TypedExpr { undeclared_.fail(named); });
}

TypedExpr Parser::parse_named_value() {
  const Named named = parse_name();
  if (named.type != nullptr) {
    require_independent({named.type});
    if (!is(TokenKind::LeftParen))
      exprs_.fail(named.loc, "'{}' is a type, not a value", exprs_.text(named.name));
    return parse_constructor(templates_.completed(named.type), named.loc);
  }
  // Argument-dependent lookup may still find a function.
  if (named.symbol == nullptr)
    return is(TokenKind::LeftParen) ? parse_call(named, {}) : value_of_undeclared(named);
  const Symbol& symbol = *named.symbol;
  if (symbol.is == Symbol::Is::Value) return exprs_.use(symbol.value, named.loc);
  if (symbol.is == Symbol::Is::Namespace)
    exprs_.fail(named.loc, "'{}' is a namespace, not a value", exprs_.text(named.name));
  if (symbol.is_template(Template::Form::Variable)) {
    const TypeVector arguments = parse_template_arguments();
    require_independent(arguments);
    return exprs_.use(templates_.instantiate(*symbol.generic, arguments, named.loc)->value,
                      named.loc);
  }
  if (symbol.is != Symbol::Is::Field) return parse_call(named, {});
  const TypedExpr part =
      field_of_object(exprs_, this_object(exprs_, function_, named.loc), symbol, named.loc);
  if (part.node == nullptr)
    exprs_.fail(named.loc, "'{}' is a field of another struct", exprs_.text(named.name));
  return part;
}

TypedExpr Parser::parse_primary() {
  const Loc at = loc();
  if (starts_name() || word() == Word::Operator) return parse_named_value();
  if (is(TokenKind::Number)) return parse_number();
  if (is(TokenKind::String)) {
    std::string text;
    for (; is(TokenKind::String); advance()) text += pp::string_contents(exprs_.text(token().name));
    return exprs_.constant(exprs_.module.string(text), exprs_.types.string, at);
  }
  if (accept(Word::True)) return exprs_.integer(1, exprs_.types.boolean, at);
  if (accept(Word::False)) return exprs_.integer(0, exprs_.types.boolean, at);
  if (accept(Word::This)) return this_object(exprs_, function_, at);
  // `unsigned int(x)` or `typename T::Element(x)`
  if (word() != Word::Modifier && word() != Word::Typename) expected("a value");
  const Type* type = parse_type();
  require_independent({type});
  return parse_constructor(type, at);
}

}  // namespace shale::hlsl
