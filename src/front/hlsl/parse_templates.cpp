// Templates: declaring them, and reading them again for each set of arguments.
#include <algorithm>

#include "front/hlsl/overloads.h"
#include "front/hlsl/parser.h"
#include "front/hlsl/variables.h"

namespace shale::hlsl {
namespace {

using Form = Template::Form;

const Type* dependent(Context& context, Kind kind, size_t position = 0) {
  Type type;
  type.kind = kind;
  type.number = static_cast<i64>(position);
  return context.types.intern(type);
}

u64 hash_of(TypeList arguments) {
  u64 hash = 0;
  for (const Type* type : arguments) hash = hash_mix(hash, reinterpret_cast<uintptr_t>(type));
  return hash;
}

auto has_arguments(const Template& generic, TypeList arguments) {
  return [&generic, arguments](u32 at) {
    return std::ranges::equal(generic.instances[at].arguments, arguments);
  };
}

const Template::Instance* find_instance(const Template& generic, TypeList arguments) {
  const u32 at = generic.instance_index.find(hash_of(arguments), has_arguments(generic, arguments));
  return at == HashIndex::kAbsent ? nullptr : &generic.instances[at];
}

void add_instance(Template& generic, Template::Instance instance) {
  generic.instance_index.find_or_add(hash_of(instance.arguments), size32(generic.instances),
                                     has_arguments(generic, instance.arguments));
  generic.instances.push_back(instance);
}

bool is_filled(TypeList arguments) { return std::ranges::count(arguments, nullptr) == 0; }

}  // namespace

void Parser::parse_slots(Template& generic) {
  expect(TokenKind::Less);
  while (!is_closing_angle()) {
    if (!generic.slots.empty()) expect(TokenKind::Comma);
    Template::Slot& slot = generic.slots.emplace_back();
    if (word() == Word::Template)
      context_.fail(loc(), "a template's parameter cannot be a template");
    if ((word() == Word::Typename || word() == Word::Struct) && !is_double_colon(2) &&
        !token(2).is(TokenKind::Less)) {
      advance();
    } else {
      slot.type_at = here_.at;
      accept(Word::Typename);
      parse_modifiers();
      do {
        if (is(TokenKind::Identifier)) advance();
        if (is(TokenKind::Less)) skip_angles();
      } while (accept_double_colon());
    }
    if (is(TokenKind::Ellipsis)) context_.fail(loc(), "HLSL has no variadic templates");
    if (is_name()) slot.name = expect_name();
    if (!accept(TokenKind::Assign)) continue;
    slot.default_at = here_.at;
    skip_item();
  }
  expect_closing_angle();
}

// Finds the name without understanding what is before it. Stops after it, and gives the scope that
// qualifies it, if that is known.
Scope* Parser::find_template_name(Template& generic) {
  while (is(TokenKind::LeftBracket)) skip_group();
  const bool is_struct = word() == Word::Struct && !is_name(2);
  generic.form = is_struct ? Form::Struct : word() == Word::Using ? Form::Alias : Form::Variable;
  u32 first = here_.at;  // of the qualified name
  for (bool is_qualified = false;;) {
    if (is(TokenKind::LeftBracket) && token(1).is(TokenKind::LeftBracket)) {
      skip_group();
    } else if (accept_double_colon()) {
      is_qualified = true;
    } else if (is(TokenKind::Identifier)) {
      if (!std::exchange(is_qualified, false)) first = here_.at;
      generic.loc = loc();
      generic.name = token().name;
      const bool is_operator = word() == Word::Operator;
      is_operator ? void(generic.name = parse_operator_name()) : advance();
      generic.name_at = here_.at - 1;
      if (is(TokenKind::Less)) skip_angles();
    } else {
      break;
    }
  }
  if (generic.name == Name::None) expected("a declaration");
  if (is(TokenKind::LeftParen)) generic.form = Form::Function;
  seek(first);
  if (first == generic.name_at || word() == Word::Operator)
    return seek(generic.name_at + 1), nullptr;
  Scope* qualifier = nullptr;
  do {
    const Named named{token().name, loc(), qualifier,
                      qualifier != nullptr ? context_.find_in(qualifier, token().name)
                                           : context_.find(token().name)};
    if (named.symbol == nullptr) undeclared(named);
    advance();
    if (named.symbol->is == Symbol::Is::Template) {
      generic.form = Form::Member;
      generic.specializations = {named.symbol->generic};
      return nullptr;
    }
    const bool is_record =
        named.symbol->is == Symbol::Is::Type && named.symbol->type->record != nullptr;
    if (!is_record && named.symbol->is != Symbol::Is::Namespace) expected("a declaration");
    qualifier = is_record ? named.symbol->type->record->scope : named.symbol->scope;
  } while (accept_double_colon() && here_.at < generic.name_at && word() != Word::Operator);
  seek(generic.name_at + 1);
  return qualifier;
}

void Parser::parse_explicit_function(const Template& generic, Symbol* others) {
  const Replay replay(*this, generic.start, generic.scope);
  Declared declared = parse_specifiers(generic.attributes);
  declared.name = generic.name;
  declared.loc = generic.loc;
  seek(generic.name_at + 1);
  const TypeVector given = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  Symbol* symbol = context_.declare(generic.scope, Name::None, generic.loc, Symbol::Is::Function);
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

void Parser::declare_template(Template& generic) {
  Symbol* old = context_.find_own(generic.scope, generic.name);
  if (generic.form == Form::Function && generic.slots.empty())
    return parse_explicit_function(generic, old);
  if (tokens_[generic.name_at + 1].is(TokenKind::Less)) {
    if (old == nullptr || old->is != Symbol::Is::Template || old->generic->form != generic.form ||
        generic.form == Form::Function)
      context_.fail(generic.loc, "'{}' is not a template that can be specialized so",
                    context_.text(generic.name));
    return old->generic->specializations.push_back(&generic);
  }
  for (; old != nullptr; old = old->overload) {
    if (old->is != Symbol::Is::Template) continue;
    Template& first = *old->generic;
    if (first.form != generic.form || first.slots.size() != generic.slots.size() ||
        (first.is_defined && generic.is_defined))
      continue;
    read_patterns(first);
    read_patterns(generic);
    if (first.patterns != generic.patterns) continue;
    if (!generic.is_defined) return;
    first.definition = &generic;
    first.is_defined = true;
    return;
  }
  context_.declare(generic.scope, generic.name, generic.loc, Symbol::Is::Template)->generic =
      &generic;
}

void Parser::parse_template(const Attribute* attributes) {
  if (context_.options.version < 2021) context_.fail(loc(), "HLSL has templates only since 2021");
  advance();
  if (!is(TokenKind::Less))
    return skip_construct();  // it asks for an instance, and uses make those
  Template& generic = templates_.emplace_back();
  generic.attributes = attributes;
  parse_slots(generic);
  generic.start = here_.at;
  if (word() == Word::Template)
    context_.fail(loc(), "define a template's member template inside of its struct");
  Scope* qualifier = find_template_name(generic);
  generic.scope = qualifier != nullptr ? qualifier : context_.scope;
  seek(generic.start);
  skip_construct();
  generic.is_defined =
      generic.form > Form::Struct || tokens_[here_.at - 1].is(TokenKind::RightBrace);
  if (generic.form != Form::Member) return declare_template(generic);
  if (generic.slots.empty()) return define_member(generic, {});
  Template& owner = *generic.specializations[0];
  owner.members.push_back(&generic);
  for (size_t i = 0; i < owner.instances.size(); ++i)
    define_member(generic, owner.instances[i].arguments);
}

const Type* Parser::parse_template_argument() {
  const auto parse = [&] {
    const auto ends = [](TokenKind kind) {
      return kind == TokenKind::Comma || kind == TokenKind::Greater ||
             kind == TokenKind::ShiftRight || kind == TokenKind::GreaterEqual ||
             kind == TokenKind::RightBracket;
    };
    if (const Type* type = try_type(ends)) return type;
    const Term value = parse_conditional();
    return context_.types.constant(
        concrete(context_, value).type,
        context_.integer_value(value, "a template's argument that is not a type"));
  };
  if (!state_.in_pattern) return parse();
  const Position start = here_;
  const Type* type = nullptr;
  if (context_.succeeds([&] { type = parse(); })) return type;
  here_ = start;
  skip_item();
  return dependent(context_, Kind::Unknown);
}

TypeVector Parser::parse_template_arguments() {
  const Nested nested(*this);
  const u32 start = here_.at;
  // Each level of `A<B<C<…>>>` is looked at twice, to tell a type from a value.
  if (last_arguments_.start == start && last_arguments_.scope == context_.scope && start != 0) {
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
  last_arguments_ = {start, context_.scope, here_, arguments};
  return arguments;
}

Scope* Parser::bind_parameters(const Template& generic) {
  Scope* bindings = context_.new_scope(generic.scope);
  for (size_t i = 0; i < generic.slots.size(); ++i)
    context_.declare_type(bindings, generic.slots[i].name, generic.loc,
                          dependent(context_, Kind::Parameter, i));
  return bindings;
}

// Fills in the defaults, and gives each number its parameter's type.
Scope* Parser::bind(const Template& generic, TypeVector& arguments, Loc at) {
  const std::string_view name = context_.text(generic.name);
  if (arguments.size() > generic.slots.size())
    context_.fail(at, "'{}' is given too many template arguments", name);
  Scope* bindings = context_.new_scope(generic.scope);
  for (u32 i = 0; i < generic.slots.size(); ++i) {
    const Template::Slot& slot = generic.slots[i];
    if (i == arguments.size()) arguments.push_back(nullptr);
    const Type*& argument = arguments[i];
    if (argument == nullptr) {
      if (slot.default_at == 0)
        context_.fail(at, "the template argument '{}' of '{}' is missing", context_.text(slot.name),
                      name);
      const Replay replay(*this, slot.default_at, bindings);
      state_.in_template_arguments = true;
      argument = parse_template_argument();
    }
    if (argument->is_dependent() || slot.type_at == 0) {
      context_.declare_type(bindings, slot.name, generic.loc, argument);
      continue;
    }
    const Replay replay(*this, slot.type_at, bindings);
    const Type* type = parse_type();
    if (!argument->is(Kind::Constant) || !type->is_arithmetic() || type->size() != 1 ||
        is_float(type->base))
      context_.fail(at, "the template argument '{}' of '{}' must be an integer",
                    context_.text(slot.name), name);
    const Term value = cast(
        context_, context_.integer(argument->number, argument->element, generic.loc), type, at);
    argument = context_.types.constant(type, context_.module.integer_of(value.node->value));
    context_.declare_value(bindings, slot.name, value);
  }
  return bindings;
}

void Parser::read_patterns(Template& generic) {
  if (std::exchange(generic.has_patterns, true)) return;
  const Replay replay(*this, generic.name_at + 1, bind_parameters(generic));
  state_.in_pattern = state_.in_instance = true;
  if (is(TokenKind::Less)) {
    const TypeVector arguments = parse_template_arguments();
    generic.patterns.assign(arguments.begin(), arguments.end());
  } else if (accept(TokenKind::LeftParen)) {
    while (!is(TokenKind::RightParen) && (generic.patterns.empty() || accept(TokenKind::Comma))) {
      const Position start = here_;
      const Type* type = dependent(context_, Kind::Unknown);
      if (!context_.succeeds([&] { type = parse_parameter().type; })) {
        here_ = start;
        skip_item();
      }
      generic.patterns.push_back(type);
    }
  }
}

const Template& Parser::specialization_for(Template& generic, TypeList arguments,
                                           Scope*& bindings) {
  const Template* best = nullptr;
  for (Template* special : generic.specializations) {
    read_patterns(*special);
    TypeVector own(size32(special->slots), nullptr);
    bool fits = special->patterns.size() <= arguments.size() && special->is_defined;
    for (size_t i = 0; fits && i < special->patterns.size(); ++i)
      fits = deduce(context_, special->patterns[i], arguments[i], own);
    if (!fits || !is_filled(own) ||
        (best != nullptr && specificity(*best) >= specificity(*special)))
      continue;
    // With its parameters known, it must spell the same arguments.
    context_.succeeds([&] {
      Scope* scope = bind(*special, own, special->loc);
      const Replay replay(*this, special->name_at + 1, scope);
      TypeVector spelled = parse_template_arguments();
      bind(generic, spelled, special->loc);
      if (!std::ranges::equal(spelled, arguments, {}, &Type::plain, &Type::plain)) return;
      best = special;
      bindings = scope;
    });
  }
  if (best != nullptr) return *best;
  if (generic.definition == nullptr) return generic;
  TypeVector all(arguments);
  bindings = bind(*generic.definition, all, generic.loc);
  return *generic.definition;
}

void Parser::define_member(const Template& member, TypeList arguments) {
  TypeVector own(arguments);
  Scope* bindings = bind(member, own, member.loc);
  const Replay replay(*this, member.start, bindings);
  state_.in_instance = true;
  state_.member_bindings = bindings;
  parse_declaration(member.attributes, nullptr);
}

// Of a struct, an alias or a variable.
Symbol* Parser::instantiate(Template& generic, TypeVector arguments, Loc at) {
  Scope* bindings = bind(generic, arguments, at);
  if (const Template::Instance* known = find_instance(generic, arguments)) return known->symbol;
  if (++instances_ > limits::kTemplateInstances)
    context_.diagnostics.fatal(at, "templates make more than {} instances",
                               limits::kTemplateInstances);
  const Template& chosen = specialization_for(generic, arguments, bindings);
  const std::span<const Type* const> kept = context_.arena.copy<const Type*>(arguments);
  const Replay replay(*this, chosen.name_at + 1, bindings);
  state_.in_instance = true;
  if (is(TokenKind::Less)) skip_angles();
  Symbol* symbol = nullptr;
  if (generic.form == Form::Struct) {
    Record& record = context_.add_record(context_.text(generic.name), Kind::Struct);
    record.generic = &generic;
    record.arguments = kept;
    symbol = context_.declare_type(bindings, generic.name, generic.loc, record.type);
    if (!chosen.is_defined || is(TokenKind::Semicolon)) return symbol;
    add_instance(generic, {kept, symbol});
    define_struct(record);
    const bool is_primary = &chosen == &generic || &chosen == generic.definition;
    for (size_t i = 0; is_primary && i < generic.members.size(); ++i)
      define_member(*generic.members[i], kept);
    return symbol;
  }
  if (generic.form == Form::Alias) {
    expect(TokenKind::Assign);
    state_.in_pattern = std::ranges::any_of(kept, &Type::is_dependent);
    symbol = context_.declare_type(bindings, Name::None, generic.loc, parse_type());
    symbol->attributes = chosen.attributes;
  } else {
    const Position rest = here_;
    seek(chosen.start);
    Declared declared = parse_specifiers(chosen.attributes);
    declared.loc = chosen.loc;
    here_ = rest;
    parse_declarator_rest(declared);
    const Term initial = parse_initializer(declared);
    require_values(context_, declared);
    symbol = context_.declare_value(bindings, Name::None,
                                    declare_global(context_, declared, initial, nullptr));
  }
  add_instance(generic, {kept, symbol});
  return symbol;
}

// Null if the arguments do not fit.
Function* Parser::instantiate_function(Template& generic, const Call& call) {
  read_patterns(generic);
  if (call.template_arguments.size() > generic.slots.size() ||
      call.arguments.size() > generic.patterns.size())
    return nullptr;
  TypeVector arguments(call.template_arguments);
  while (arguments.size() < generic.slots.size()) arguments.push_back(nullptr);
  // A literal gives its type only where nothing else does.
  for (const bool literals : {false, true}) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Type *pattern = generic.patterns[i], *type = call.arguments[i].type;
      if (!pattern->is_dependent() || literals != (type->is_numeric() && is_literal(type->base)))
        continue;
      const bool was_known = is_filled(arguments);
      const bool fits = deduce(context_, pattern, concrete(context_, call.arguments[i]).type,
                               arguments, call.template_arguments.size());
      if (!fits && !literals && !(was_known && pattern->is(Kind::Pattern))) return nullptr;
    }
  }
  Scope* bindings = nullptr;
  if (!context_.succeeds([&] { bindings = bind(generic, arguments, call.loc); })) return nullptr;
  if (find_instance(generic, arguments) == nullptr) {
    if (++instances_ > limits::kTemplateInstances)
      context_.diagnostics.fatal(call.loc, "templates make more than {} instances",
                                 limits::kTemplateInstances);
    Symbol* symbol = nullptr;
    context_.succeeds([&] {
      Function& function = read_instance(generic, bindings);
      function.generic = &generic;
      function.template_arguments = context_.arena.copy<const Type*>(arguments);
      (symbol = context_.declare(bindings, Name::None, generic.loc, Symbol::Is::Function))
          ->function = &function;
    });
    add_instance(generic, {context_.arena.copy<const Type*>(arguments), symbol});
  }
  const Symbol* symbol = find_instance(generic, arguments)->symbol;
  if (symbol == nullptr) return nullptr;
  Function* function = symbol->function;
  for (const auto& [given, special] : generic.explicit_functions) {
    TypeVector none;
    bool is_it = given.size() <= arguments.size() &&
                 have_same_parameters(*special->function, *function) &&
                 special->function->declared.type->plain == function->declared.type->plain;
    for (size_t i = 0; is_it && i < given.size(); ++i)
      is_it = deduce(context_, given[i], arguments[i], none);
    if (is_it && special->function->state != Function::Body::None) return special->function;
  }
  return function;
}

Function& Parser::read_instance(const Template& generic, Scope* bindings) {
  const Replay replay(*this, generic.start, bindings);
  state_.in_instance = true;
  Declared declared = parse_specifiers(generic.attributes);
  declared.name = generic.name;
  declared.loc = generic.loc;
  seek(generic.name_at + 1);
  Function& function = parse_signature(declared);
  if (is(TokenKind::LeftBrace)) function.state = Function::Body::Waiting;
  function.body_at = here_.at;
  return function;
}

// For an instance of a template that was declared first, and defined later.
void Parser::find_later_body(Function& function) {
  if (function.generic == nullptr || function.generic->definition == nullptr) return;
  const Template& definition = *function.generic->definition;
  TypeVector arguments(function.template_arguments);
  const Function& defined = read_instance(definition, bind(definition, arguments, function.loc));
  take_definition(context_, function, defined);
  function.state = defined.state;
  function.body_at = defined.body_at;
}

}  // namespace shale::hlsl
