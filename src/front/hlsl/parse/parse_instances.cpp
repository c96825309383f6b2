// Reading a template again for each set of arguments.
#include <algorithm>

#include "front/hlsl/check/overloads.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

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

// Whether a member that is defined outside of its struct names the primary template.
bool names_primary(const Template& member) {
  for (size_t i = 0; i < member.patterns.size(); ++i) {
    if (!member.patterns[i]->is(Kind::Parameter) || member.patterns[i]->length() != i) return false;
  }
  return true;
}

}  // namespace

// Gives a number its parameter's type.
const Type* Parser::bind_argument(const Template& generic, const Template::Slot& slot,
                                  const Type* argument, Scope* bindings, Loc at) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds)
      context_.fail(at, "the template argument '{}' of '{}' must be {}", context_.text(slot.name),
                    generic.spelling, what);
  };
  // A template whose parameters all have defaults needs no `<>`.
  if (argument->is(Kind::Template) && slot.type_at == 0 && !slot.takes_template)
    argument = instantiate(*argument->generic, {}, at)->type;
  const bool is_number = argument->is(Kind::Constant) && argument->object == nullptr;
  if (argument->is_dependent() || (slot.type_at == 0 && !slot.takes_template)) {
    require(!is_number, "a type");
    context_.symbols.declare_type(bindings, slot.name, generic.loc, argument);
    return argument;
  }
  if (slot.takes_template) {
    // Inside of a template, its name is that of the instance.
    if (argument->record != nullptr && argument->record->generic != nullptr)
      argument = template_as_argument(context_, *argument->record->generic);
    require(argument->is(Kind::Template), "a template");
    context_.symbols.declare(bindings, slot.name, generic.loc, Symbol::Is::Template)->generic =
        argument->generic;
    return argument;
  }
  require(is_number, "an integer");
  const Replay replay(*this, slot.type_at, bindings);
  const Type* type = parse_type();
  if (type->is_dependent()) type = argument->element;
  require(type->is_arithmetic() && type->size() == 1 && !is_float(type->base), "an integer");
  const TypedExpr value =
      cast(context_, context_.integer(argument->number, argument->element, generic.loc), type, at);
  context_.symbols.declare_value(bindings, slot.name, value);
  return context_.types.constant(type, context_.module.integer_of(value.node->value));
}

// Fills in the defaults.
Scope* Parser::bind(const Template& generic, TypeVector& arguments, Loc at) {
  if (arguments.size() > generic.slots.size())
    context_.fail(at, "'{}' is given too many template arguments", generic.spelling);
  // A struct's definition may add defaults to those of its declaration.
  const Template* later = generic.definition;
  Scope* bindings = context_.symbols.new_scope(generic.scope);
  bindings->binds_parameters = !generic.slots.empty();
  for (u32 i = 0; i < generic.slots.size(); ++i) {
    const Template::Slot& slot = generic.slots[i];
    if (i == arguments.size()) arguments.push_back(nullptr);
    if (arguments[i] == nullptr) {
      if (slot.default_at == 0 && later != nullptr && later->slots[i].default_at != 0)
        return bind(*later, arguments, at);
      if (slot.default_at == 0)
        context_.fail(at, "the template argument '{}' of '{}' is missing", context_.text(slot.name),
                      generic.spelling);
      const Replay replay(*this, slot.default_at, bindings);
      state_.in_template_arguments = true;
      state_.in_pattern = any_is_dependent(TypeList(arguments).subspan(0, i));
      arguments[i] = parse_template_argument();
    }
    arguments[i] = bind_argument(generic, slot, arguments[i], bindings, at);
  }
  return bindings;
}

// The bindings with which `special` spells the arguments of `primary`, or null if there are none.
Scope* Parser::match(Template& special, Template& primary, TypeList arguments) {
  read_patterns(special);
  if (special.patterns.size() > arguments.size()) return nullptr;
  TypeVector own(size32(special.slots), nullptr);
  for (size_t i = 0; i < special.patterns.size(); ++i) {
    if (!deduce(context_, special.patterns[i], arguments[i], own)) return nullptr;
  }
  if (std::ranges::count(own, nullptr) != 0) return nullptr;
  Scope* matched = nullptr;
  context_.reporter.succeeds([&] {
    Scope* bindings = bind(special, own, special.loc);
    const Replay replay(*this, special.name_at + 1, bindings);
    TypeVector spelled = parse_template_arguments();
    bind(primary, spelled, special.loc);
    if (std::ranges::equal(spelled, arguments, {}, &Type::plain, &Type::plain)) matched = bindings;
  });
  return matched;
}

const Template& Parser::specialization_for(Template& generic, TypeList arguments,
                                           Scope*& bindings) {
  const Template* best = nullptr;
  for (size_t i = 0; i < generic.specializations.size(); ++i) {
    Template& special = *generic.specializations[i];
    read_patterns(special);
    // Only the definition of a specialization that was declared first may tie with it.
    if (best != nullptr && std::pair(specificity(*best), best->is_defined) >=
                               std::pair(specificity(special), special.is_defined))
      continue;
    if (Scope* matched = match(special, generic, arguments)) {
      best = &special;
      bindings = matched;
    }
  }
  if (best != nullptr) return *best;
  const Template& primary = generic.definition != nullptr ? *generic.definition : generic;
  TypeVector all(arguments);
  bindings = bind(primary, all, generic.loc);
  return primary;
}

void Parser::define_member(const Template& member, Scope* bindings) {
  const Replay replay(*this, member.start, bindings);
  state_.in_instance = true;
  state_.member_bindings = bindings;
  word() == Word::Template ? parse_template(member.attributes)
                           : parse_declaration(member.attributes, nullptr);
}

void Parser::define_member_of(Template& member, const Record& record) {
  Template& owner = *record.generic;
  read_patterns(member);
  const bool is_primary = record.pattern == &owner || record.pattern == owner.definition;
  if (is_primary ? !names_primary(member) : member.patterns != record.pattern->patterns) return;
  if (Scope* bindings = match(member, owner, record.arguments)) define_member(member, bindings);
}

// It stays pending while what would define it is only declared.
void Parser::define_instance(Record& record) {
  Template& generic = *record.generic;
  Scope* bindings = nullptr;
  const Template& chosen = specialization_for(generic, record.arguments, bindings);
  const Replay replay(*this, chosen.name_at + 1, bindings);
  state_.in_instance = true;
  if (is(TokenKind::Less)) skip_angles();
  record.is_pending = is(TokenKind::Semicolon);
  if (record.is_pending) return;
  record.pattern = &chosen;
  context_.symbols.set_current(record.scope->parent = context_.symbols.new_scope(bindings));
  record.scope->depth = context_.symbols.current()->depth + 1;
  context_.symbols.declare_type(context_.symbols.current(), generic.name, generic.loc, record.type);
  define_struct(record);
  for (size_t i = 0; i < generic.members.size(); ++i) define_member_of(*generic.members[i], record);
}

// A fault in a struct's definition is reported even while an overload is only being tried.
void Parser::define_pending(Record& record) {
  const Loc at = loc();
  const u32 errors = context_.diagnostics.error_count();
  record.is_pending = false;
  const bool is_defined = context_.reporter.succeeds_or_reports([&] {
    if (record.generic != nullptr) return define_instance(record);
    const Replay replay(*this, record.definition_at, record.scope->parent);
    state_.in_instance = true;
    define_struct(record);
  });
  if (context_.diagnostics.error_count() != errors)
    context_.diagnostics.note(at, "in '{}', which is needed here", name_of(record.type));
  if (!is_defined) throw Abandoned{};
}

void Parser::count_instance(Loc at) {
  if (++instances_ > limits::kTemplateInstances)
    context_.diagnostics.fatal(at, "templates make more than {} instances",
                               limits::kTemplateInstances);
}

// Of a struct, an alias or a variable. A struct is only named; `completed` defines it.
Symbol* Parser::instantiate(Template& generic, TypeVector arguments, Loc at) {
  if (const Template::Instance* known = find_instance(generic, arguments)) return known->symbol;
  Scope* bindings = bind(generic, arguments, at);
  if (const Template::Instance* known = find_instance(generic, arguments)) return known->symbol;
  const std::span<const Type* const> kept = context_.arena.copy<const Type*>(arguments);
  Symbol* symbol = nullptr;
  if (generic.form == Template::Form::Struct) {
    u32 nesting = 0;
    for (const Type* argument : kept) nesting = std::max(nesting, argument->nesting + 1);
    if (nesting > limits::kTemplateDepth)
      context_.diagnostics.fatal(at, "the arguments of templates are nested more than {} deep",
                                 limits::kTemplateDepth);
    const auto outside = context_.symbols.enter(generic.scope);
    Record& record = context_.symbols.open_scope_of(
        context_.types.add_record(generic.spelling, Kind::Struct, Base::Int, nesting));
    record.generic = &generic;
    record.arguments = kept;
    record.is_pending = true;
    symbol = context_.symbols.declare_type(bindings, Name::None, generic.loc, record.type);
  } else if (generic.form == Template::Form::Alias) {
    const Replay replay(*this, generic.name_at + 1, bindings);
    state_.in_instance = true;
    state_.in_pattern = any_is_dependent(kept);
    const Attribute* attributes = parse_attributes(generic.attributes);
    expect(TokenKind::Assign);
    symbol = context_.symbols.declare_type(bindings, Name::None, generic.loc,
                                           parse_qualified_type(&attributes));
    symbol->attributes = attributes;
  } else {
    const Template& chosen = specialization_for(generic, arguments, bindings);
    const Replay replay(*this, chosen.start, bindings);
    state_.in_instance = true;
    Declared declared = parse_specifiers(chosen.attributes);
    declared.loc = chosen.loc;
    seek(chosen.name_at + 1);
    if (is(TokenKind::Less)) skip_angles();
    parse_declarator_rest(declared);
    if (declared.type != nullptr) completed(declared.type);
    const TypedExpr initial = parse_initializer(declared);
    require_values(context_, declared);
    // No application could set an instance, so it is not a uniform.
    if (!declared.has(modifier::kGroupShared) && initial.node != nullptr)
      declared.modifiers |= modifier::kStatic;
    symbol = context_.symbols.declare_value(bindings, Name::None,
                                            declare_global(context_, declared, initial, nullptr));
  }
  count_instance(at);
  add_instance(generic, {kept, symbol});
  return symbol;
}

// Null if the arguments do not fit.
Function* Parser::instantiate_function(Template& generic, const Call& call) {
  read_patterns(generic);
  const size_t given = call.template_arguments.size();
  if (given > generic.slots.size() || call.arguments.size() > generic.patterns.size())
    return nullptr;
  TypeVector arguments(call.template_arguments);
  while (arguments.size() < generic.slots.size()) arguments.push_back(nullptr);
  // A literal gives its type only where nothing else does.
  for (const bool literals : {false, true}) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Type *pattern = generic.patterns[i], *type = call.arguments[i].type;
      if (!has_parameter_from(pattern, given) ||
          literals != (type->is_numeric() && is_literal(type->base)))
        continue;
      if (literals)
        type = context_.types.with_base(type, is_float(type->base) ? Base::Float : Base::Int);
      if (!deduce(context_, pattern, type, arguments, given) && !literals) return nullptr;
    }
  }
  Scope* bindings = nullptr;
  if (!context_.reporter.succeeds([&] { bindings = bind(generic, arguments, call.loc); }))
    return nullptr;
  if (const Template::Instance* known = find_instance(generic, arguments))
    return known->symbol != nullptr ? known->symbol->function : nullptr;
  count_instance(call.loc);
  const std::span<const Type* const> kept = context_.arena.copy<const Type*>(arguments);
  Function* function = nullptr;
  Symbol* symbol = nullptr;
  if (context_.reporter.succeeds([&] { function = &read_instance(generic, bindings); })) {
    function->generic = &generic;
    function->template_arguments = kept;
    symbol = context_.symbols.declare(bindings, Name::None, generic.loc, Symbol::Is::Function);
    symbol->function = function;
  }
  add_instance(generic, {kept, symbol});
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

// For an instance of a template that is declared in one place, and defined in another.
void Parser::find_later_body(Function& function) {
  if (function.generic == nullptr) return;
  const Template& declaration = *function.generic;
  for (const Symbol* symbol = context_.symbols.find_own(declaration.home, declaration.name);
       symbol != nullptr; symbol = symbol->overload) {
    if (symbol->is != Symbol::Is::Template || !symbol->generic->is_defined) continue;
    Template& definition = *symbol->generic;
    read_patterns(definition);
    if (definition.slots.size() != declaration.slots.size() ||
        definition.patterns != declaration.patterns)
      continue;
    TypeVector arguments(function.template_arguments);
    const Function* defined = nullptr;
    if (!context_.reporter.succeeds([&] {
          defined = &read_instance(definition, bind(definition, arguments, function.loc));
        }) ||
        !have_same_signature(*defined, function))
      continue;
    take_definition(context_, function, *defined);
    function.has_pending_types = function.has_pending_types || defined->has_pending_types;
    function.state = defined->state;
    function.body_at = defined->body_at;
    return;
  }
}

}  // namespace shale::hlsl
