// Qualified names, and the types that they stand for.
#include <algorithm>
#include <span>
#include <string>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/attributes.h"
#include "front/hlsl/check/built_in_names.h"
#include "front/hlsl/check/declared_types.h"
#include "front/hlsl/check/deduction.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

// Gives a name such as "operator+".
Name Parser::parse_operator_name() {
  const Loc at = loc();
  advance();
  if (here_.kind < TokenKind::LeftParen) exprs_.fail(at, "HLSL has no conversion operators");
  const TokenKind kind = here_.kind;
  std::string name = "operator" + std::string(punctuator(kind));
  advance();
  if (kind == TokenKind::LeftParen || kind == TokenKind::LeftBracket) {
    const TokenKind closing =
        kind == TokenKind::LeftParen ? TokenKind::RightParen : TokenKind::RightBracket;
    expect(closing);
    name += punctuator(closing);
  }
  if (exprs_.options.version < 2021)
    exprs_.fail({at, DiagnosticId::NeedsExtension},
                "operators can be overloaded only since HLSL 2021");
  if ((kind >= TokenKind::PlusAssign && kind <= TokenKind::Assign) || kind == TokenKind::PlusPlus ||
      kind == TokenKind::MinusMinus)
    exprs_.fail(at, "HLSL does not let '{}' be overloaded", punctuator(kind));
  return symbols_.intern(name);
}

// As in C++, the spelling matters: `x` and `s.x` give the declared type, while `(x)`, `a[i]` and
// any other place give a reference.
Symbol* Parser::parse_decltype() {
  const auto nested = nest();
  const Loc at = loc();
  advance();
  expect(TokenKind::LeftParen);
  const auto in_parentheses = leave_template_arguments();
  const ScopedValue unevaluated(state_.is_unevaluated, true);
  const ScopedValue no_member(last_member_, {});
  const u32 first = here_.at;
  const TypedExpr term = concrete(exprs_, required(parse_expression()));
  const std::span<const pp::Token> parts = tokens_.subspan(first, here_.at - first);
  expect(TokenKind::RightParen);
  const bool is_variable = (parts[0].is(TokenKind::Identifier) || parts[0].is(TokenKind::Colon)) &&
                           std::ranges::none_of(parts, [](const pp::Token& part) {
                             return part.is(TokenKind::Dot) || part.is(TokenKind::LeftBracket);
                           });
  const Symbol* member = last_member_.symbol;
  const bool is_field = last_member_.node == term.node && member->is == Symbol::Is::Field &&
                        parts.back().is(TokenKind::Identifier);
  const bool is_const =
      is_field ? field_named(*member).has(modifier::kConst) : term.access == Access::ReadOnly;
  const bool is_reference =
      gives_place(exprs_, term) || (term.access != Access::Value && !is_variable && !is_field);
  const u32 qualifiers =
      (is_const ? modifier::kConst : 0) | (is_reference ? modifier::kReference : 0);
  return symbols_.declare_type(symbols_.current(), Name::None, at,
                               with_qualifiers(exprs_.types, term.type, qualifiers));
}

// The operands of `vk::ext_type<ID>` are the arguments of the first call of the function that has
// vk::ext_type_def(ID). That call may come later in the text, so this searches the tokens for it.
const Type* Parser::parse_defined_type(const Named& named) {
  const TypeVector given = parse_template_arguments();
  if (given.size() != 1 || !given[0]->is(Kind::Constant))
    exprs_.fail(named.loc, "vk::ext_type takes the id of a vk::ext_type_def");
  const auto definer = std::ranges::find_if(type_definers_, [&](const Function* function) {
    return exprs_.number_in(*function->declared.attribute("vk::ext_type_def")) == given[0]->number;
  });
  if (definer == type_definers_.end())
    exprs_.fail({named.loc, DiagnosticId::Undeclared},
                "no vk::ext_type_def with the id {} is declared", given[0]->number);
  const Function& function = **definer;
  const auto is_call = [&](const pp::Token& name, const pp::Token& next) {
    return name.name == function.declared.name && next.is(TokenKind::LeftParen);
  };
  const std::span<const pp::Token> later = tokens_.subspan(function.body_at);
  const auto call = std::ranges::adjacent_find(later, is_call);
  if (call == later.end())
    exprs_.fail(named.loc, "this type is defined by a call of '{}', and there is none",
                function.name);
  const Replay replay(*this, function.body_at + static_cast<u32>(call - later.begin()) + 2,
                      function.scope);
  TypedExprVector arguments;
  for (const Parameter& parameter : function.inputs) {
    if (!arguments.empty()) expect(TokenKind::Comma);
    if (parameter.type->is(ObjectKind::Spirv)) {
      skip_item();  // the operand is the parameter's type, whatever the argument is
      arguments.push_back({nullptr, parameter.type});
    } else {
      arguments.push_back(convert(exprs_, required(parse_assignment()), parameter.type));
    }
  }
  return defined_type(exprs_, *named.symbol->object, function, arguments);
}

// Parses the arguments of a built-in template, such as Texture2D, and gives the type.
const Type* Parser::parse_object_type(Named& named) {
  const ObjectInfo& object = *named.symbol->object;
  if (object.kind == ObjectKind::Spirv && object.has(trait::kDefinedByCall))
    return parse_defined_type(named);
  const u32 first = here_.at;
  TypeVector arguments = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  if (any_is_dependent(arguments)) return pattern_of(exprs_.types, &object, nullptr, arguments);
  for (const Type*& argument : arguments) argument = templates_.completed(argument);
  // `unorm` and `snorm` are not part of a type, so they move from the texel to the image's
  // declaration.
  for (u32 at = first; at < here_.at && object.kind == ObjectKind::Image; ++at) {
    if (!tokens_[at].is(TokenKind::Identifier)) continue;
    const Symbol* alias = symbols_.find(tokens_[at].name);
    named.qualifiers |=
        (alias != nullptr ? modifiers_of_alias(alias->attributes) : modifier_bits(tokens_[at])) &
        modifier::kNormalized;
  }
  return object_type(exprs_, object, arguments, named.loc);
}

// Parses the arguments of a struct or alias template, and gives the type.
const Type* Parser::parse_template_id(Named& named, Template& generic) {
  if (!is(TokenKind::Less) && state_.in_template_arguments)
    return template_as_argument(exprs_.types, generic);
  if (!is(TokenKind::Less) && !generic.slots.empty() && generic.slots[0].default_at == 0)
    expected(formatted("the arguments of the template '{}'", exprs_.text(named.name)));
  const TypeVector arguments = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  if (generic.form == Template::Form::Struct && any_is_dependent(arguments))
    return pattern_of(exprs_.types, nullptr, &generic, arguments);
  const Symbol& instance = *templates_.instantiate(generic, arguments, named.loc);
  named.attributes = instance.attributes;
  return instance.type;
}

// If the name is a type or a type template, parses any template arguments and sets `named.type`.
void Parser::parse_rest_of_type(Named& named) {
  const Symbol& symbol = *named.symbol;
  const Type* type = nullptr;
  named.attributes = symbol.attributes;
  if (symbol.is == Symbol::Is::Type) {
    type = symbol.type;
    // Inside of Box<T>, `Box` names the current instance, but `Box<int>` names another.
    Template* generic = type->record != nullptr ? type->record->generic : nullptr;
    if (is(TokenKind::Less) && generic != nullptr && generic->name == named.name) {
      type = parse_template_id(named, *generic);
    } else if (is(TokenKind::Less) && type->is(Kind::Parameter) && type->element != nullptr) {
      type = pattern_of_parameter(exprs_.types, type, parse_template_arguments());
    }
  } else if (symbol.is == Symbol::Is::Generic) {
    type = parse_object_type(named);
  } else if (symbol.is_template(Template::Form::Struct) ||
             symbol.is_template(Template::Form::Alias)) {
    type = parse_template_id(named, *symbol.generic);
  }
  if (type == nullptr) return;
  named.type = type->unqualified();
  if (named.type != type) named.qualifiers |= qualifiers_of(type);
}

// The scope that a name before `::` stands for.
Scope* Parser::scope_named(const Named& named) {
  if (named.symbol == nullptr) undeclared_.fail(named);
  if (named.symbol->is == Symbol::Is::Namespace) return named.symbol->scope;
  if (named.type == nullptr || named.type->record == nullptr)
    exprs_.fail(named.loc, "'{}' is not a namespace, a struct or an enum",
                named.type != nullptr ? name_of(named.type) : exprs_.text(named.name));
  const Record& record = *templates_.completed(named.type)->record;
  if (!record.is_complete && !record.is_being_defined)
    exprs_.fail(named.loc, "'{}' is declared but not defined", name_of(named.type));
  return record.scope;
}

// Parses a possibly qualified name. Its last component may be undeclared.
Named Parser::parse_name() {
  Scope* qualifier = accept_double_colon() ? symbols_.globals() : nullptr;
  while (true) {
    if (qualifier != nullptr) accept(Word::Template);
    Named named{Name::None, loc(), qualifier};
    if (word() == Word::Decltype) {
      named.name = token().name;
      named.symbol = parse_decltype();
    } else {
      named.name = parse_name_or_operator();
      named.symbol = qualifier != nullptr ? symbols_.find_in(qualifier, named.name)
                     : is_double_colon()  ? symbols_.find_qualifier(named.name)
                                          : symbols_.find(named.name);
    }
    if (named.symbol == nullptr && qualifier == symbols_.globals())
      named.symbol = symbols_.find_in(symbols_.built_ins(), named.name);
    if (named.symbol != nullptr) parse_rest_of_type(named);
    if (!is_double_colon()) return named;
    qualifier = scope_named(named);
    accept_double_colon();
  }
}

// A name that must already be declared.
Named Parser::parse_known_name() {
  const Named named = parse_name();
  if (named.symbol == nullptr) undeclared_.fail(named);
  return named;
}

}  // namespace shale::hlsl
