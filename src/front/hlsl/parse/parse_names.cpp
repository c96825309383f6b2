// Qualified names, and the types that they stand for.
#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/overloads.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

Name Parser::parse_operator_name() {
  const Loc at = loc();
  advance();
  if (here_.kind < TokenKind::LeftParen) context_.fail(at, "HLSL has no conversion operators");
  const TokenKind kind = here_.kind;
  std::string name = "operator" + std::string(punctuator(kind));
  advance();
  if (kind == TokenKind::LeftParen || kind == TokenKind::LeftBracket) {
    const TokenKind closing =
        kind == TokenKind::LeftParen ? TokenKind::RightParen : TokenKind::RightBracket;
    expect(closing);
    name += punctuator(closing);
  }
  if (context_.options.version < 2021)
    context_.fail(at, "operators can be overloaded only since HLSL 2021");
  if ((kind >= TokenKind::PlusAssign && kind <= TokenKind::Assign) || kind == TokenKind::PlusPlus ||
      kind == TokenKind::MinusMinus)
    context_.fail(at, "HLSL does not let '{}' be overloaded", punctuator(kind));
  return context_.names.intern_copy(name);
}

// As in C++, a variable or a field gives its declared type, and any other place a reference.
Symbol* Parser::parse_decltype() {
  const Nested nested(*this);
  const Loc at = loc();
  advance();
  expect(TokenKind::LeftParen);
  const Changed plain(state_.in_template_arguments, false);
  const Changed unevaluated(state_.is_unevaluated, true);
  const Changed no_member(last_member_, {});
  const u32 first = here_.at;
  const TypedExpr term = concrete(context_, parse_expression());
  const std::span<const pp::Token> parts = tokens_.subspan(first, here_.at - first);
  expect(TokenKind::RightParen);
  const bool is_variable = (parts[0].is(TokenKind::Identifier) || parts[0].is(TokenKind::Colon)) &&
                           std::ranges::none_of(parts, [](const pp::Token& part) {
                             return part.is(TokenKind::Dot) || part.is(TokenKind::LeftBracket);
                           });
  const Symbol* member = last_member_.symbol;
  bool is_const = term.access == Access::ReadOnly;
  const bool is_member = last_member_.node == term.node && member->is == Symbol::Is::Field &&
                         parts.back().is(TokenKind::Identifier);
  if (is_member) is_const = member->type->record->fields[member->field].has(modifier::kConst);
  const bool is_reference =
      gives_place(context_, term) || (term.access != Access::Value && !is_variable && !is_member);
  return context_.symbols.declare_type(
      context_.symbols.current(), Name::None, at,
      with_qualifiers(term.type, (is_const ? modifier::kConst : 0) |
                                     (is_reference ? modifier::kReference : 0)));
}

// vk::ext_type<ID> is made by a call of the function with that id, which may come later.
const Type* Parser::parse_defined_type(const Named& named) {
  const TypeVector given = parse_template_arguments();
  if (given.size() != 1 || !given[0]->is(Kind::Constant))
    context_.fail(named.loc, "vk::ext_type takes the id of a vk::ext_type_def");
  const auto definer = std::ranges::find_if(type_definers_, [&](const Function* function) {
    return context_.number_in(*function->declared.attribute("vk::ext_type_def")) ==
           given[0]->number;
  });
  if (definer == type_definers_.end())
    context_.fail(named.loc, "no vk::ext_type_def with the id {} is declared", given[0]->number);
  const Function& function = **definer;
  const auto is_call = [&](const pp::Token& name, const pp::Token& next) {
    return name.name == function.declared.name && next.is(TokenKind::LeftParen);
  };
  const auto call = std::ranges::adjacent_find(tokens_.subspan(function.body_at), is_call);
  if (call == tokens_.end())
    context_.fail(named.loc, "this type is defined by a call of '{}', and there is none",
                  function.name);
  const Replay replay(*this, static_cast<u32>(call - tokens_.begin()) + 2, function.scope);
  TypedExprVector arguments;
  for (const Parameter& parameter : function.inputs) {
    if (!arguments.empty()) expect(TokenKind::Comma);
    const bool names_type = parameter.type->is(ObjectKind::Spirv);
    arguments.push_back(names_type ? (skip_item(), TypedExpr{nullptr, parameter.type})
                                   : convert(context_, parse_assignment(), parameter.type));
  }
  return defined_type(context_, *named.symbol->object, function, arguments);
}

const Type* Parser::parse_object_type(const Named& named) {
  const ObjectInfo& object = *named.symbol->object;
  if (object.kind == ObjectKind::Spirv && object.has(trait::kDefinedByCall))
    return parse_defined_type(named);
  TypeVector arguments = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  if (any_is_dependent(arguments)) return pattern_of(context_, &object, nullptr, arguments);
  for (const Type*& argument : arguments) argument = completed(argument);
  return object_type(context_, object, arguments, named.loc);
}

const Type* Parser::parse_template_id(Named& named, Template& generic) {
  if (!is(TokenKind::Less) && state_.in_template_arguments)
    return template_as_argument(context_, generic);
  if (!is(TokenKind::Less) && !generic.slots.empty() && generic.slots[0].default_at == 0)
    expected(formatted("the arguments of the template '{}'", context_.text(named.name)));
  const TypeVector arguments = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  if (generic.form == Template::Form::Struct && any_is_dependent(arguments))
    return pattern_of(context_, nullptr, &generic, arguments);
  const Symbol& instance = *instantiate(generic, arguments, named.loc);
  named.attributes = instance.attributes;
  return instance.type;
}

// Takes the arguments of a template too.
void Parser::find_type(Named& named) {
  const Symbol& symbol = *named.symbol;
  const Type* type = nullptr;
  named.attributes = symbol.attributes;
  if (symbol.is == Symbol::Is::Type) {
    type = symbol.type;
    Template* generic = type->record != nullptr ? type->record->generic : nullptr;
    if (is(TokenKind::Less) && generic != nullptr && generic->name == named.name) {
      type = parse_template_id(named, *generic);
    } else if (is(TokenKind::Less) && type->is(Kind::Parameter) && type->element != nullptr) {
      type = pattern_of_parameter(context_, type, parse_template_arguments());
    }
  } else if (symbol.is == Symbol::Is::Generic) {
    type = parse_object_type(named);
  } else if (symbol.is == Symbol::Is::Template && (symbol.generic->form == Template::Form::Struct ||
                                                   symbol.generic->form == Template::Form::Alias)) {
    type = parse_template_id(named, *symbol.generic);
  }
  named.type = type != nullptr ? type->unqualified() : nullptr;
  if (named.type == type) return;
  const bool is_reference = type->is(Kind::Reference);
  named.qualifiers = (is_reference ? modifier::kReference : 0) |
                     (!is_reference || type->element != named.type ? modifier::kConst : 0);
}

Scope* Parser::scope_named(const Named& named) {
  if (named.symbol == nullptr) undeclared(named);
  if (named.symbol->is == Symbol::Is::Namespace) return named.symbol->scope;
  if (named.type == nullptr || named.type->record == nullptr)
    context_.fail(named.loc, "'{}' is not a namespace, a struct or an enum",
                  named.type != nullptr ? name_of(named.type) : context_.text(named.name));
  const Record& record = *completed(named.type)->record;
  if (!record.is_complete && !record.is_being_defined)
    context_.fail(named.loc, "'{}' is declared but not defined", name_of(named.type));
  return record.scope;
}

Parser::Named Parser::parse_name() {
  Scope* qualifier = accept_double_colon() ? context_.globals : nullptr;
  while (true) {
    if (qualifier != nullptr) accept(Word::Template);
    Named named{Name::None, loc(), qualifier};
    if (word() == Word::Decltype) {
      named.name = token().name;
      named.symbol = parse_decltype();
    } else {
      named.name = word() == Word::Operator ? parse_operator_name() : expect_name();
      named.symbol = qualifier != nullptr ? context_.symbols.find_in(qualifier, named.name)
                     : is_double_colon()  ? context_.symbols.find_qualifier(named.name)
                                          : context_.symbols.find(named.name);
    }
    if (named.symbol == nullptr && qualifier == context_.globals)
      named.symbol = context_.symbols.find_in(context_.built_ins, named.name);
    if (named.symbol != nullptr) find_type(named);
    if (!is_double_colon()) return named;
    qualifier = scope_named(named);
    accept_double_colon();
  }
}

}  // namespace shale::hlsl
