// Parses the tokens that were skipped earlier, when the checker asks. See check/deferred_parser.h.
#include "front/hlsl/check/deduction.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

void Parser::parse_deferred_body(Function& function) {
  const Replay replay(*this, function.body_at, function.scope);
  state_.in_instance = function.is_instance;
  with_recovery([&] { parse_body(function); });
}

// A default argument's names are looked up at the declaration, but its code is part of the caller.
TypedExpr Parser::parse_default_argument(const Function& function, size_t position) {
  Declared parameter = function.inputs[position];
  Function* const caller = function_.get();
  const Replay replay(*this, function.inputs[position].default_at - 1, function.default_scope);
  const auto in_caller = function_.enter(caller);
  return required(parse_initializer(parameter));
}

void Parser::parse_patterns(Template& generic, Scope* parameters) {
  const Replay replay(*this, generic.name_at + 1, parameters);
  state_.in_pattern = state_.in_instance = true;
  if (is(TokenKind::Less)) {
    const TypeVector arguments = parse_template_arguments();
    generic.patterns.assign(arguments.begin(), arguments.end());
  } else if (accept(TokenKind::LeftParen)) {
    while (!is(TokenKind::RightParen) && (generic.patterns.empty() || accept(TokenKind::Comma))) {
      const Position start = here_;
      const Type* type = unknown_type(exprs_.types);
      if (!exprs_.reporter.succeeds([&] { type = parse_parameter().type; })) {
        here_ = start;
        skip_parameter();
      }
      generic.patterns.push_back(type);
    }
  }
}

const Type* Parser::parse_slot_type(const Template::Slot& slot, Scope* bindings) {
  const Replay replay(*this, slot.type_at, bindings);
  return parse_type();
}

const Type* Parser::parse_slot_default(const Template::Slot& slot, Scope* bindings,
                                       bool is_dependent) {
  const Replay replay(*this, slot.default_at, bindings);
  state_.in_template_arguments = true;
  state_.in_pattern = is_dependent;
  return parse_template_argument();
}

TypeVector Parser::parse_specialized_arguments(const Template& special, Scope* bindings) {
  const Replay replay(*this, special.name_at + 1, bindings);
  return parse_template_arguments();
}

bool Parser::has_struct_body(const Template& generic) {
  const ScopedValue after_name(here_, position_of(generic.name_at + 1));
  if (is(TokenKind::Less)) skip_angles();
  return !is(TokenKind::Semicolon);
}

void Parser::parse_struct_body(Record& record, const Template* pattern) {
  const Replay replay(*this, pattern != nullptr ? pattern->name_at + 1 : record.definition_at,
                      record.scope->parent);
  state_.in_instance = true;
  if (is(TokenKind::Less)) skip_angles();
  parse_struct_definition(record);
}

void Parser::parse_member_instance(const Template& member, Scope* bindings) {
  const Replay replay(*this, member.start, bindings);
  state_.in_instance = true;
  state_.member_bindings = bindings;
  word() == Word::Template ? parse_template(member.attributes)
                           : parse_declaration(member.attributes, nullptr);
}

Symbol* Parser::parse_alias_instance(const Template& generic, Scope* bindings, bool is_dependent) {
  const Replay replay(*this, generic.name_at + 1, bindings);
  state_.in_instance = true;
  state_.in_pattern = is_dependent;
  const Attribute* attributes = parse_attributes(generic.attributes);
  expect(TokenKind::Assign);
  const Type* type = parse_qualified_type(&attributes);
  Symbol* symbol = symbols_.declare_type(bindings, Name::None, generic.loc, type);
  symbol->attributes = attributes;
  return symbol;
}

TypedExpr Parser::parse_variable_instance(const Template& generic, Scope* bindings) {
  const Replay replay(*this, generic.start, bindings);
  state_.in_instance = true;
  Declared declared = parse_template_specifiers(generic);
  declared.name = Name::None;  // the instances would all have one name
  if (is(TokenKind::Less)) skip_angles();
  parse_declarator_rest(declared);
  if (declared.type != nullptr) templates_.completed(declared.type);
  const TypedExpr initial = parse_initializer(declared);
  return variables_.make_instance(declared, initial.node != nullptr ? required(initial) : initial);
}

Function& Parser::parse_function_instance(const Template& generic, Scope* bindings) {
  const Replay replay(*this, generic.start, bindings);
  state_.in_instance = true;
  Function& function = parse_signature(parse_template_specifiers(generic));
  if (is(TokenKind::LeftBrace)) function.state = Function::Body::Waiting;
  function.body_at = here_.at;
  return function;
}

}  // namespace shale::hlsl
