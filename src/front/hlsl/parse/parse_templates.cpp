// Declaring templates, and reading their arguments.
#include <algorithm>

#include "front/hlsl/check/overloads.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

const Type* unknown_type(Context& context) {
  Type type;
  type.kind = Kind::Unknown;
  return context.types.intern(type);
}

// A scope in which each of the template's parameters stands for itself.
Scope* bind_parameters(Context& context, const Template& generic) {
  Scope* bindings = context.symbols.new_scope(generic.scope);
  for (size_t i = 0; i < generic.slots.size(); ++i) {
    Type parameter;
    parameter.kind = Kind::Parameter;
    parameter.number = static_cast<i64>(i);
    if (generic.slots[i].takes_template) parameter.element = context.types.void_type;
    context.symbols.declare_type(bindings, generic.slots[i].name, generic.loc,
                                 context.types.intern(parameter));
  }
  return bindings;
}

}  // namespace

void Parser::skip_slot_type() {
  accept(Word::Typename);
  const bool is_unsigned = (parse_modifiers() & modifier::kUnsigned) != 0;
  if (is_unsigned && is_name() && context_.symbols.find(token().name) == nullptr) return;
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
    if (is(TokenKind::Ellipsis)) context_.fail(loc(), "HLSL has no variadic templates");
    if (is_name()) slot.name = expect_name();
    if (slot.takes_template) note_template_name(slot.name);
    if (!accept(TokenKind::Assign)) continue;
    slot.default_at = here_.at;
    skip_item();
  }
  expect_closing_angle();
}

// Finds the name without understanding what is before it. Gives the token where its qualifiers
// start.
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
  generic.spelling = context_.text(generic.name);
  if (is(TokenKind::LeftParen)) generic.form = Form::Function;
  return first;
}

// Follows the qualifiers of the name. One that is a template makes this a Member, unless the
// parameters of that template are bound already.
void Parser::find_template_home(Template& generic, u32 first) {
  seek(first);
  Scope* qualifier = accept_double_colon() ? context_.globals : nullptr;
  while (here_.at < generic.name_at && word() != Word::Operator) {
    Named named{token().name, loc(), qualifier,
                qualifier != nullptr ? context_.symbols.find_in(qualifier, token().name)
                                     : context_.symbols.find(token().name)};
    if (named.symbol == nullptr) undeclared(named);
    if (named.symbol->is == Symbol::Is::Template && state_.member_bindings == nullptr) {
      generic.form = Template::Form::Member;
      generic.owner = named.symbol->generic;
      generic.name_at = here_.at;
      generic.scope = context_.symbols.current();
      return;
    }
    advance();
    find_type(named);
    qualifier = scope_named(named);
    if (!accept_double_colon()) expected("'::'");
    accept(Word::Template);
  }
  generic.home = qualifier != nullptr ? qualifier : context_.symbols.current();
  generic.scope = qualifier != nullptr
                      ? context_.symbols.with_bindings(qualifier, state_.member_bindings)
                      : context_.symbols.current();
  generic.is_out_of_line = qualifier != nullptr;
}

void Parser::parse_explicit_function(const Template& generic, Symbol* others) {
  const Replay replay(*this, generic.start, generic.scope);
  Declared declared = parse_specifiers(generic.attributes);
  declared.name = generic.name;
  declared.loc = generic.loc;
  seek(generic.name_at + 1);
  const TypeVector given = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  Symbol* symbol =
      context_.symbols.declare(generic.scope, Name::None, generic.loc, Symbol::Is::Function);
  Function& function = *(symbol->function = &parse_signature(declared));
  bool is_of_template = false;
  for (; others != nullptr; others = others->overload) {
    if (others->is != Symbol::Is::Template) continue;
    others->generic->explicit_functions.push_back(
        {context_.arena.copy<const Type*>(given), symbol});
    is_of_template = true;
  }
  if (!is_of_template) context_.fail(generic.loc, "'{}' is not a function template", function.name);
  if (!is(TokenKind::LeftBrace)) return;
  function.state = Function::Body::Waiting;
  function.body_at = here_.at;
  check_body(function);
}

// Two declarations of a function template may differ only in expressions, so each is an overload of
// its own. `find_later_body` pairs their instances.
void Parser::declare_template(Template& generic) {
  using Form = Template::Form;
  Symbol* old = context_.symbols.find_own(generic.home, generic.name);
  if (generic.form == Form::Function && generic.slots.empty())
    return parse_explicit_function(generic, old);
  Template* first =
      old != nullptr && old->is == Symbol::Is::Template && old->generic->form == generic.form
          ? old->generic
          : nullptr;
  if (tokens_[generic.name_at + 1].is(TokenKind::Less)) {
    if (first == nullptr || generic.form == Form::Function)
      context_.fail(generic.loc, "'{}' is not a template that can be specialized so",
                    generic.spelling);
    return first->specializations.push_back(&generic);
  }
  if (generic.is_out_of_line && old == nullptr)
    context_.fail(generic.loc, "no template '{}' is declared there", generic.spelling);
  if (first != nullptr && generic.form == Form::Struct &&
      first->slots.size() == generic.slots.size() && !(first->is_defined && generic.is_defined)) {
    if (!generic.is_defined) return;
    first->definition = &generic;
    first->is_defined = true;
    return;
  }
  Symbol* symbol =
      context_.symbols.declare(generic.home, generic.name, generic.loc, Symbol::Is::Template);
  symbol->generic = &generic;
  symbol->position = std::min(symbol->position, generic.start);  // it can see itself
}

void Parser::parse_template(const Attribute* attributes) {
  using Form = Template::Form;
  if (context_.options.version < 2021) context_.fail(loc(), "HLSL has templates only since 2021");
  advance();
  if (!is(TokenKind::Less))
    return skip_construct();  // it asks for an instance, and uses make those
  Template& generic = context_.shader.templates.emplace_back();
  generic.attributes = attributes;
  parse_slots(generic);
  generic.start = here_.at;
  const bool has_second_list = word() == Word::Template;
  find_template_home(generic, find_template_name(generic));
  if (has_second_list && generic.form != Form::Member)
    context_.fail(generic.loc, "'{}' has more lists of template parameters than it needs",
                  generic.spelling);
  if (generic.form != Form::Member) note_template_name(generic.name);
  if (Record* record = context_.symbols.current()->record;
      record != nullptr && generic.form == Form::Function)
    record->has_methods = true;
  seek(generic.start);
  skip_construct();
  generic.is_defined =
      generic.form > Form::Struct || tokens_[here_.at - 1].is(TokenKind::RightBrace);
  if (generic.form != Form::Member) return declare_template(generic);
  if (generic.slots.empty())
    return define_member(generic, context_.symbols.new_scope(generic.scope));
  Template& owner = *generic.owner;
  owner.members.push_back(&generic);
  for (size_t i = 0, count = owner.instances.size(); i < count; ++i) {
    const Record* record = owner.instances[i].symbol->type->record;
    if (owner.form == Form::Struct && record->is_complete) define_member_of(generic, *record);
  }
}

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
      here_ = start;  // a parameter that is compared
    }
    const TypedExpr value = parse_conditional();
    return context_.types.constant(
        concrete(context_, value).type,
        context_.integer_value(value, "a template's argument that is not a type"));
  };
  if (!state_.in_pattern) return parse();
  const Position start = here_;
  const Type* type = nullptr;
  if (context_.reporter.succeeds([&] { type = parse(); })) return type;
  here_ = start;
  skip_item();
  return unknown_type(context_);
}

TypeVector Parser::parse_template_arguments() {
  const Nested nested(*this);
  const u32 start = here_.at;
  // Each level of `A<B<C<…>>>` is looked at twice, to tell a type from a value.
  if (last_arguments_.start == start && last_arguments_.scope == context_.symbols.current() &&
      start != 0) {
    here_ = last_arguments_.end;
    return last_arguments_.types;
  }
  const Changed inside(state_.in_template_arguments, true);
  TypeVector arguments;
  expect(TokenKind::Less);
  while (!is_closing_angle()) {
    if (!arguments.empty()) expect(TokenKind::Comma);
    arguments.push_back(parse_template_argument());
  }
  expect_closing_angle();
  last_arguments_ = {start, context_.symbols.current(), here_, arguments};
  return arguments;
}

void Parser::read_patterns(Template& generic) {
  if (std::exchange(generic.has_patterns, true)) return;
  const Replay replay(*this, generic.name_at + 1, bind_parameters(context_, generic));
  state_.in_pattern = state_.in_instance = true;
  if (is(TokenKind::Less)) {
    const TypeVector arguments = parse_template_arguments();
    generic.patterns.assign(arguments.begin(), arguments.end());
  } else if (accept(TokenKind::LeftParen)) {
    while (!is(TokenKind::RightParen) && (generic.patterns.empty() || accept(TokenKind::Comma))) {
      const Position start = here_;
      const Type* type = unknown_type(context_);
      if (!context_.reporter.succeeds([&] { type = parse_parameter().type; })) {
        here_ = start;
        skip_parameter();
      }
      generic.patterns.push_back(type);
    }
  }
}

}  // namespace shale::hlsl
