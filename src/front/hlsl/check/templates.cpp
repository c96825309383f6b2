#include "front/hlsl/check/templates.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "front/hlsl/check/deduction.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/functions.h"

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

// Whether a Member belongs to the primary template, as `Box<T, N>::get` does, and not to a
// specialization, as `Box<T, 2>::get` does.
bool names_primary(const Template& member) {
  for (size_t i = 0; i < member.patterns.size(); ++i) {
    if (!member.patterns[i]->is(Kind::Parameter) || member.patterns[i]->length() != i) return false;
  }
  return true;
}

}  // namespace

// Two declarations of one function template may differ only in expressions, which patterns do not
// record. So each declaration becomes a separate overload, and `find_later_body` matches an
// instance of a declaration with the definition.
void Instantiator::declare(Template& generic, bool is_specialization) {
  using Form = Template::Form;
  Symbol* old = symbols_.find_own(generic.home, generic.name);
  Template* first = old != nullptr && old->is_template(generic.form) ? old->generic : nullptr;
  if (is_specialization) {
    if (first == nullptr || generic.form == Form::Function)
      exprs_.fail(generic.loc, "'{}' is not a template that can be specialized so",
                  generic.spelling);
    return first->specializations.push_back(&generic);
  }
  if (generic.is_out_of_line && old == nullptr)
    exprs_.fail({generic.loc, DiagnosticId::Undeclared}, "no template '{}' is declared there",
                generic.spelling);
  if (first != nullptr && generic.form == Form::Struct &&
      first->slots.size() == generic.slots.size() && !(first->is_defined && generic.is_defined)) {
    if (!generic.is_defined) return;
    first->definition = &generic;
    first->is_defined = true;
    return;
  }
  Symbol* symbol = symbols_.declare(generic.home, generic.name, generic.loc, Symbol::Is::Template);
  symbol->generic = &generic;
  symbol->position = std::min(symbol->position, generic.start);  // its own body can name it
}

void Instantiator::declare_member(Template& member) {
  if (member.slots.empty())
    return parser_.parse_member_instance(member, symbols_.new_scope(member.scope));
  Template& owner = *member.owner;
  owner.members.push_back(&member);
  if (owner.form != Template::Form::Struct) return;
  // An instance that is made inside this loop gets the member when it is defined.
  for (size_t i = 0, count = owner.instances.size(); i < count; ++i) {
    const Record& record = *owner.instances[i].symbol->type->record;
    if (record.is_complete) define_member_of(member, record);
  }
}

void Instantiator::declare_explicit_function(const Template& generic, TypeList given,
                                             Function& function) {
  Symbol* symbol = symbols_.declare(generic.scope, Name::None, generic.loc, Symbol::Is::Function);
  symbol->function = &function;
  bool has_template = false;
  for (const Symbol* other = symbols_.find_own(generic.home, generic.name); other != nullptr;
       other = other->overload) {
    if (other->is != Symbol::Is::Template) continue;
    other->generic->explicit_functions.push_back({exprs_.arena.copy<const Type*>(given), symbol});
    has_template = true;
  }
  if (!has_template) exprs_.fail(generic.loc, "'{}' is not a function template", function.name);
  complete_body(function);
}

void Instantiator::read_patterns(Template& generic) {
  if (std::exchange(generic.has_patterns, true)) return;
  Scope* parameters = symbols_.new_scope(generic.scope);
  for (size_t i = 0; i < generic.slots.size(); ++i)
    symbols_.declare_type(parameters, generic.slots[i].name, generic.loc,
                          parameter_type(exprs_.types, generic, i));
  parser_.parse_patterns(generic, parameters);
}

// Declares one parameter in `bindings`, and gives its argument in canonical form: a number is
// converted to the parameter's type.
const Type* Instantiator::bind_argument(const Template& generic, const Template::Slot& slot,
                                        const Type* argument, Scope* bindings, Loc loc) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds)
      exprs_.fail({loc, DiagnosticId::TypeMismatch},
                  "the template argument '{}' of '{}' must be {}", exprs_.text(slot.name),
                  generic.spelling, what);
  };
  const bool takes_type = slot.type_at == 0 && !slot.takes_template;
  // A template whose parameters all have defaults names a type even without `<>`.
  if (argument->is(Kind::Template) && takes_type)
    argument = instantiate(*argument->generic, {}, loc)->type;
  const bool is_number = argument->is(Kind::Constant) && argument->object == nullptr;
  if (argument->is_dependent() || takes_type) {
    require(!is_number, "a type");
    symbols_.declare_type(bindings, slot.name, generic.loc, argument);
    return argument;
  }
  if (slot.takes_template) {
    // Inside of a struct template, its own name is looked up as the current instance.
    if (argument->record != nullptr && argument->record->generic != nullptr)
      argument = template_as_argument(exprs_.types, *argument->record->generic);
    require(argument->is(Kind::Template), "a template");
    symbols_.declare(bindings, slot.name, generic.loc, Symbol::Is::Template)->generic =
        argument->generic;
    return argument;
  }
  require(is_number, "an integer");
  const Type* type = parser_.parse_slot_type(slot, bindings);
  if (type->is_dependent()) type = argument->element;
  require(type->is_arithmetic() && type->size() == 1 && !is_float(type->base), "an integer");
  const TypedExpr value =
      cast(exprs_, exprs_.integer(argument->number, argument->element, generic.loc), type, loc);
  symbols_.declare_value(bindings, slot.name, value);
  return exprs_.types.constant(type, exprs_.module.integer_of(value.node->value));
}

Scope* Instantiator::bind(const Template& generic, TypeVector& arguments, Loc loc) {
  if (arguments.size() > generic.slots.size())
    exprs_.fail(loc, "'{}' is given too many template arguments", generic.spelling);
  // A struct's definition may add defaults to those of its declaration.
  const Template* later = generic.definition;
  Scope* bindings = symbols_.new_scope(generic.scope);
  bindings->binds_parameters = !generic.slots.empty();
  for (u32 i = 0; i < generic.slots.size(); ++i) {
    const Template::Slot& slot = generic.slots[i];
    if (i == arguments.size()) arguments.push_back(nullptr);
    if (arguments[i] == nullptr) {
      if (slot.default_at == 0 && later != nullptr && later->slots[i].default_at != 0)
        return bind(*later, arguments, loc);
      if (slot.default_at == 0)
        exprs_.fail(loc, "the template argument '{}' of '{}' is missing", exprs_.text(slot.name),
                    generic.spelling);
      arguments[i] = parser_.parse_slot_default(
          slot, bindings, any_is_dependent(TypeList(arguments).subspan(0, i)));
    }
    arguments[i] = bind_argument(generic, slot, arguments[i], bindings, loc);
  }
  return bindings;
}

// Gives the bindings of `special` if it applies to these arguments of `primary`, or else null.
// Deduction only proposes bindings. They are confirmed by substituting them into the
// specialization's own argument list, which may hold expressions that deduction cannot read.
Scope* Instantiator::match(Template& special, Template& primary, TypeList arguments) {
  read_patterns(special);
  if (special.patterns.size() > arguments.size()) return nullptr;
  TypeVector own(size32(special.slots), nullptr);
  for (size_t i = 0; i < special.patterns.size(); ++i) {
    if (!deduce(exprs_.types, special.patterns[i], arguments[i], own)) return nullptr;
  }
  if (std::ranges::count(own, nullptr) != 0) return nullptr;
  Scope* matched = nullptr;
  exprs_.reporter.succeeds([&] {
    Scope* bindings = bind(special, own, special.loc);
    TypeVector spelled = parser_.parse_specialized_arguments(special, bindings);
    bind(primary, spelled, special.loc);
    if (std::ranges::equal(spelled, arguments, {}, &Type::plain, &Type::plain)) matched = bindings;
  });
  return matched;
}

// Gives the most specific specialization that applies, or else the primary template.
const Template& Instantiator::choose_specialization(Template& generic, TypeList arguments,
                                                    Scope*& bindings) {
  const Template* best = nullptr;
  for (size_t i = 0; i < generic.specializations.size(); ++i) {
    Template& special = *generic.specializations[i];
    read_patterns(special);
    // Of two that are equally specific, a definition beats a mere declaration.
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

void Instantiator::define_member_of(Template& member, const Record& record) {
  Template& owner = *record.generic;
  read_patterns(member);
  const bool is_primary = record.pattern == &owner || record.pattern == owner.definition;
  if (is_primary ? !names_primary(member) : member.patterns != record.pattern->patterns) return;
  if (Scope* bindings = match(member, owner, record.arguments))
    parser_.parse_member_instance(member, bindings);
}

// The struct stays pending if the chosen template is declared but not yet defined.
void Instantiator::define_instance(Record& record) {
  Template& generic = *record.generic;
  Scope* bindings = nullptr;
  const Template& chosen = choose_specialization(generic, record.arguments, bindings);
  record.is_pending = !parser_.has_struct_body(chosen);
  if (record.is_pending) return;
  record.pattern = &chosen;
  // Inside of the struct, the template's name stands for this instance.
  Scope* around = symbols_.new_scope(bindings);
  symbols_.declare_type(around, generic.name, generic.loc, record.type);
  SymbolTable::reparent(record.scope, around);
  parser_.parse_struct_body(record, &chosen);
  for (size_t i = 0; i < generic.members.size(); ++i) define_member_of(*generic.members[i], record);
}

// As in C++, an error inside a struct's definition is reported even during a trial (SFINAE).
void Instantiator::define_pending(Record& record) {
  const Loc loc = parser_.current_loc();
  const u32 errors = exprs_.diagnostics.error_count();
  record.is_pending = false;
  const bool is_defined = exprs_.reporter.succeeds_or_reports([&] {
    record.generic != nullptr ? define_instance(record)
                              : parser_.parse_struct_body(record, nullptr);
  });
  if (exprs_.diagnostics.error_count() != errors)
    exprs_.diagnostics.note(loc, "in '{}', which is needed here", name_of(record.type));
  if (!is_defined) throw Abandoned{};
}

void Instantiator::count_instance(Loc loc) {
  if (++instance_count_ > limits::kTemplateInstances)
    exprs_.diagnostics.fatal({loc, DiagnosticId::Limit}, "templates make more than {} instances",
                             limits::kTemplateInstances);
}

Symbol* Instantiator::add_pending_struct(Template& generic, TypeList arguments, Scope* bindings,
                                         Loc loc) {
  u32 nesting = 0;
  for (const Type* argument : arguments) nesting = std::max(nesting, argument->nesting + 1);
  if (nesting > limits::kTemplateDepth)
    exprs_.diagnostics.fatal({loc, DiagnosticId::Limit},
                             "the arguments of templates are nested more than {} deep",
                             limits::kTemplateDepth);
  const auto outside = symbols_.enter(generic.scope);
  Record& record = symbols_.open_scope_of(
      exprs_.types.add_record(generic.spelling, Kind::Struct, Base::Int, nesting));
  record.generic = &generic;
  record.arguments = arguments;
  record.is_pending = true;
  return symbols_.declare_type(bindings, Name::None, generic.loc, record.type);
}

Symbol* Instantiator::instantiate(Template& generic, TypeVector arguments, Loc loc) {
  if (const Template::Instance* known = find_instance(generic, arguments)) return known->symbol;
  Scope* bindings = bind(generic, arguments, loc);
  // Look again, since `bind` has added defaults and converted numbers.
  if (const Template::Instance* known = find_instance(generic, arguments)) return known->symbol;
  const std::span<const Type* const> kept = exprs_.arena.copy<const Type*>(arguments);
  Symbol* symbol = nullptr;
  if (generic.form == Template::Form::Struct) {
    symbol = add_pending_struct(generic, kept, bindings, loc);
  } else if (generic.form == Template::Form::Alias) {
    symbol = parser_.parse_alias_instance(generic, bindings, any_is_dependent(kept));
  } else {
    const Template& chosen = choose_specialization(generic, arguments, bindings);
    symbol = symbols_.declare_value(bindings, Name::None,
                                    parser_.parse_variable_instance(chosen, bindings));
  }
  count_instance(loc);
  add_instance(generic, {kept, symbol});
  return symbol;
}

Function* Instantiator::instantiate_function(Template& generic, TypeList given,
                                             TypedExprs arguments, Loc loc) {
  read_patterns(generic);
  if (given.size() > generic.slots.size() || arguments.size() > generic.patterns.size())
    return nullptr;
  TypeVector deduced(given);
  while (deduced.size() < generic.slots.size()) deduced.push_back(nullptr);
  // Literals come second, so that `max(1, x)` takes the type of `x`.
  for (const bool literals : {false, true}) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Type *pattern = generic.patterns[i], *type = arguments[i].type;
      if (!has_parameter_from(pattern, given.size()) ||
          literals != (type->is_numeric() && is_literal(type->base)))
        continue;
      if (literals)
        type = exprs_.types.with_base(type, is_float(type->base) ? Base::Float : Base::Int);
      if (!deduce(exprs_.types, pattern, type, deduced, given.size()) && !literals) return nullptr;
    }
  }
  Scope* bindings = nullptr;
  if (!exprs_.reporter.succeeds([&] { bindings = bind(generic, deduced, loc); })) return nullptr;
  if (const Template::Instance* known = find_instance(generic, deduced))
    return known->symbol != nullptr ? known->symbol->function : nullptr;
  count_instance(loc);
  const std::span<const Type* const> kept = exprs_.arena.copy<const Type*>(deduced);
  Function* function = nullptr;
  Symbol* symbol = nullptr;
  if (exprs_.reporter.succeeds(
          [&] { function = &parser_.parse_function_instance(generic, bindings); })) {
    function->generic = &generic;
    function->template_arguments = kept;
    symbol = symbols_.declare(bindings, Name::None, generic.loc, Symbol::Is::Function);
    symbol->function = function;
  }
  add_instance(generic, {kept, symbol});
  return function;
}

Function& Instantiator::specialized(Function& function) {
  if (function.generic == nullptr) return function;
  for (const auto& [given, symbol] : function.generic->explicit_functions) {
    Function& special = *symbol->function;
    const bool has_code = special.state != Function::Body::None ||
                          special.declared.attribute("vk::ext_instruction") != nullptr;
    if (!has_code || given.size() > function.template_arguments.size() ||
        !have_same_signature(special, function) ||
        !std::ranges::equal(given, function.template_arguments.first(given.size()),
                            are_same_argument))
      continue;
    // A specialization outside of its struct does not repeat `static`, so it was given a `this`.
    if (function.self == nullptr && std::exchange(special.self, nullptr) != nullptr)
      update_calling_convention(exprs_, special);
    return special;
  }
  return function;
}

void Instantiator::complete_signature(Function& function) {
  if (!std::exchange(function.has_pending_types, false)) return;
  completed(function.declared.type);
  for (const Parameter& parameter : function.inputs) completed(parameter.type);
  update_calling_convention(exprs_, function);
}

void Instantiator::complete_body(Function& function) {
  if (exprs_.reporter.is_in_trial()) return;
  if (function.state == Function::Body::None) find_later_body(function);
  if (function.state == Function::Body::Waiting &&
      (function.owner == nullptr || function.owner->is_complete))
    parser_.parse_deferred_body(function);
}

// An instance of a template that is only declared takes its body from the matching definition.
void Instantiator::find_later_body(Function& function) {
  if (function.generic == nullptr) return;
  const Template& declaration = *function.generic;
  for (const Symbol* symbol = symbols_.find_own(declaration.home, declaration.name);
       symbol != nullptr; symbol = symbol->overload) {
    if (symbol->is != Symbol::Is::Template || !symbol->generic->is_defined) continue;
    Template& definition = *symbol->generic;
    read_patterns(definition);
    if (definition.slots.size() != declaration.slots.size() ||
        definition.patterns != declaration.patterns)
      continue;
    TypeVector arguments(function.template_arguments);
    const Function* defined = nullptr;
    const bool fits = exprs_.reporter.succeeds([&] {
      defined =
          &parser_.parse_function_instance(definition, bind(definition, arguments, function.loc));
    });
    if (!fits || !have_same_signature(*defined, function)) continue;
    take_definition(exprs_, function, *defined);
    function.state = defined->state;
    function.body_at = defined->body_at;
    return;
  }
}

}  // namespace shale::hlsl
