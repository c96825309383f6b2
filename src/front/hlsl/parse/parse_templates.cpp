// Template headers and template argument lists.
//
// A template's declaration cannot be understood without its arguments. So the parser only finds its
// parameters and its name, by skipping tokens, and leaves the rest to parse_deferred.cpp.
#include <utility>

#include "front/hlsl/check/deduction.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

// Skips the type of a non-type parameter, which may depend on the earlier parameters.
void Parser::skip_slot_type() {
  accept(Word::Typename);
  const bool is_unsigned = (parse_modifiers() & modifier::kUnsigned) != 0;
  if (is_unsigned && is_name() && symbols_.find(token().name) == nullptr) return;
  accept(Word::Enum);
  accept_double_colon();
  do {
    accept(Word::Template);
    if (accept(Word::Decltype)) {
      skip_group();
    } else if (is(TokenKind::Identifier)) {
      advance();
    }
    if (is(TokenKind::Less)) skip_angles();
  } while (accept_double_colon());
}

void Parser::parse_slots(Template& generic) {
  expect(TokenKind::Less);
  while (!is_closing_angle()) {
    if (!generic.slots.empty()) expect(TokenKind::Comma);
    Template::Slot& slot = generic.slots.emplace_back();
    slot.takes_template = accept(Word::Template);
    if (slot.takes_template) skip_angles();
    if ((word() == Word::Typename || word() == Word::Struct) && !is_double_colon(1) &&
        !is_double_colon(2) && !token(2).is(TokenKind::Less)) {
      advance();
    } else {
      if (slot.takes_template) expected("'class'");
      slot.type_at = here_.at;
      skip_slot_type();
    }
    if (is(TokenKind::Ellipsis)) exprs_.fail(loc(), "HLSL has no variadic templates");
    if (is_name()) slot.name = expect_name();
    if (slot.takes_template) note_template_name(slot.name);
    if (!accept(TokenKind::Assign)) continue;
    slot.default_at = here_.at;
    skip_item();
  }
  expect_closing_angle();
}

// Finds the form and the name of the template: the last identifier before a `(`, `{`, `=`, `:` or
// `;`. Gives the index of the token where the qualifiers of that name start.
u32 Parser::find_template_name(Template& generic) {
  using Form = Template::Form;
  while (accept(Word::Template)) {
    Template inner;
    parse_slots(inner);
  }
  while (is(TokenKind::LeftBracket)) skip_group();
  const bool is_struct = word() == Word::Struct && !(is_name(1) && is_name(2));
  generic.form = is_struct ? Form::Struct : word() == Word::Using ? Form::Alias : Form::Variable;
  u32 first = here_.at;
  for (bool follows_name = false, is_qualified = false;;) {
    if (is(TokenKind::LeftBracket) && token(1).is(TokenKind::LeftBracket)) {
      skip_group();
    } else if (is_double_colon()) {
      if (!follows_name) first = here_.at;
      is_qualified = accept_double_colon();
    } else if (accept(Word::Decltype)) {
      skip_group();
      follows_name = true;
    } else if (is(TokenKind::Identifier)) {
      if (accept(Word::Template)) continue;
      if (!std::exchange(is_qualified, false)) first = here_.at;
      follows_name = is_name();
      generic.loc = loc();
      generic.name = token().name;
      word() == Word::Operator ? void(generic.name = parse_operator_name()) : advance();
      generic.name_at = here_.at - 1;
      if (is(TokenKind::Less)) skip_angles();
    } else {
      break;
    }
  }
  if (generic.name == Name::None) expected("a declaration");
  generic.spelling = exprs_.text(generic.name);
  if (is(TokenKind::LeftParen)) generic.form = Form::Function;
  return first;
}

// Resolves the qualifiers of the template's name, which start at the token `first`. If a qualifier
// is a template, as in `Box<T>::get`, then `generic` becomes a Member, unless the parser is already
// reading it for one instance of that template.
void Parser::find_template_home(Template& generic, u32 first) {
  seek(first);
  Scope* qualifier = accept_double_colon() ? symbols_.globals() : nullptr;
  while (here_.at < generic.name_at && word() != Word::Operator) {
    Named named{token().name, loc(), qualifier,
                qualifier != nullptr ? symbols_.find_in(qualifier, token().name)
                                     : symbols_.find(token().name)};
    if (named.symbol == nullptr) undeclared_.fail(named);
    if (named.symbol->is == Symbol::Is::Template && state_.member_bindings == nullptr) {
      generic.form = Template::Form::Member;
      generic.owner = named.symbol->generic;
      generic.name_at = here_.at;
      generic.scope = symbols_.current();
      return;
    }
    advance();
    parse_rest_of_type(named);
    qualifier = scope_named(named);
    if (!accept_double_colon()) expected("'::'");
    accept(Word::Template);
  }
  generic.home = qualifier != nullptr ? qualifier : symbols_.current();
  generic.scope = qualifier != nullptr ? symbols_.with_bindings(qualifier, state_.member_bindings)
                                       : symbols_.current();
  generic.is_out_of_line = qualifier != nullptr;
}

// Parses from `generic.start` to the end of the name of a function or variable template.
Declared Parser::parse_template_specifiers(const Template& generic) {
  Declared declared = parse_specifiers(generic.attributes);
  declared.name = generic.name;
  declared.loc = generic.loc;
  seek(generic.name_at + 1);
  return declared;
}

// As in `template <> float twice<float>(float x) { ... }`.
void Parser::parse_explicit_function(const Template& generic) {
  const Replay replay(*this, generic.start, generic.scope);
  const Declared declared = parse_template_specifiers(generic);
  const TypeVector given = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  Function& function = parse_signature(declared);
  if (is(TokenKind::LeftBrace)) function.state = Function::Body::Waiting;
  function.body_at = here_.at;
  templates_.declare_explicit_function(generic, given, function);
}

void Parser::parse_template(const Attribute* attributes) {
  using Form = Template::Form;
  if (exprs_.options.version < 2021)
    exprs_.fail({loc(), DiagnosticId::NeedsExtension}, "HLSL has templates only since 2021");
  advance();
  if (!is(TokenKind::Less))
    return skip_construct();  // an explicit instantiation, which has no effect here
  Template& generic = shader_.templates.emplace_back();
  generic.attributes = attributes;
  parse_slots(generic);
  generic.start = here_.at;
  const bool has_second_list = word() == Word::Template;
  find_template_home(generic, find_template_name(generic));
  if (has_second_list && generic.form != Form::Member)
    exprs_.fail(generic.loc, "'{}' has more lists of template parameters than it needs",
                generic.spelling);
  if (generic.form != Form::Member) note_template_name(generic.name);
  if (Record* record = symbols_.current()->record;
      record != nullptr && generic.form == Form::Function)
    record->has_methods = true;
  seek(generic.start);
  skip_construct();
  generic.is_defined =
      generic.form > Form::Struct || tokens_[here_.at - 1].is(TokenKind::RightBrace);
  if (generic.form == Form::Member) return templates_.declare_member(generic);
  if (generic.form == Form::Function && generic.slots.empty())
    return parse_explicit_function(generic);
  templates_.declare(generic, tokens_[generic.name_at + 1].is(TokenKind::Less));
}

// Gives a type, or a Constant for a value. In a pattern, an argument that cannot be evaluated
// without the template's arguments is Unknown.
const Type* Parser::parse_template_argument() {
  const auto parse = [&] {
    const auto ends = [](TokenKind kind) {
      return kind == TokenKind::Comma || kind == TokenKind::Greater ||
             kind == TokenKind::ShiftRight || kind == TokenKind::GreaterEqual ||
             kind == TokenKind::RightBracket;
    };
    const Position start = here_;
    if (const Type* type = try_type(ends)) {
      if (!is(TokenKind::GreaterEqual) || !type->is_dependent()) return type;
      here_ = start;  // as in `N >= 2`
    }
    const TypedExpr value = required(parse_conditional());
    return exprs_.types.constant(
        concrete(exprs_, value).type,
        exprs_.integer_value(value, "a template's argument that is not a type"));
  };
  if (!state_.in_pattern) return parse();
  const Position start = here_;
  const Type* type = nullptr;
  if (exprs_.reporter.succeeds([&] { type = parse(); })) return type;
  here_ = start;
  skip_item();
  return unknown_type(exprs_.types);
}

TypeVector Parser::parse_template_arguments() {
  const auto nested = nest();
  const u32 start = here_.at;
  // A name is parsed twice, first to tell a type from a value. Without this cache, `A<B<C<...>>>`
  // would take exponential time.
  if (last_arguments_.start == start && last_arguments_.scope == symbols_.current() && start != 0) {
    here_ = last_arguments_.end;
    return last_arguments_.types;
  }
  const ScopedValue inside(state_.in_template_arguments, true);
  TypeVector arguments;
  expect(TokenKind::Less);
  while (!is_closing_angle()) {
    if (!arguments.empty()) expect(TokenKind::Comma);
    arguments.push_back(parse_template_argument());
  }
  expect_closing_angle();
  last_arguments_ = {start, symbols_.current(), here_, arguments};
  return arguments;
}

}  // namespace shale::hlsl
