// The declarations and bodies of functions.
#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/ray_queries.h"
#include "front/hlsl/check/flow.h"
#include "front/hlsl/check/overloads.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

using namespace modifier;
using tree::Passing;

Passing passing_of(const Declared& parameter) {
  if (parameter.has(kGroupShared)) return Passing::Reference;
  if (!parameter.has(kOut) || parameter.type->is(ObjectKind::Stream)) return Passing::In;
  // An `out` RayQuery is the caller's query, unless the function assigns another.
  return parameter.has(kIn) || holds_ray_query(parameter.type) ? Passing::InOut : Passing::Out;
}

bool is_undefined_struct(const Type* type) {
  return type->is(Kind::Struct) && !type->record->is_complete;
}

bool holds_raw_type(const Type* type) {
  return holds(type, [](const Type* leaf) { return leaf->is(ObjectKind::Spirv); });
}

}  // namespace

Parameter Parser::parse_parameter() {
  Parameter parameter;
  Declared& declared = parameter;
  declared = parse_specifiers(nullptr);
  if (declared.type == nullptr) context_.fail(declared.loc, "a parameter cannot be 'auto'");
  if (is_name()) {
    declared.loc = loc();
    declared.name = expect_name();
  }
  parse_declarator_rest(declared);
  if (!accept(TokenKind::Assign)) return parameter;
  if (declared.has(kOut)) context_.fail(declared.loc, "an out parameter cannot have a default");
  parameter.default_at = here_.at;
  if (!state_.in_instance && context_.symbols.current()->record == nullptr) {
    Declared checked = declared;
    completed(checked.type);
    seek(here_.at - 1);
    parse_initializer(checked);
    return parameter;
  }
  skip_parameter();
  return parameter;
}

// From the opening parenthesis, in the scope that the function is a part of.
Function& Parser::parse_signature(const Declared& declared) {
  if (declared.type == nullptr) context_.fail(declared.loc, "a function's result cannot be 'auto'");
  SmallVector<Parameter, 4> parameters;
  expect(TokenKind::LeftParen);
  if (is_spelled("void") && token(1).is(TokenKind::RightParen)) advance();
  while (!is(TokenKind::RightParen)) {
    if (!parameters.empty()) expect(TokenKind::Comma);
    Parameter parameter = parse_parameter();
    // A struct need be defined only by the time of the body.
    if (!parameter.type->is(Kind::Struct) || parameter.type->record->is_interface)
      require_values(context_, parameter);
    if (parameter.type->is_unsized() && !holds_resource(parameter.type))
      context_.fail(parameter.loc, "an array parameter needs a size");
    if (parameter.has(kStatic | kExtern) ||
        (parameter.has(kOut) && parameter.has(kConst | kUniform)))
      context_.fail(parameter.loc,
                    "a parameter cannot be static or extern, nor an output const or uniform");
    if (parameter.default_at == 0 && !parameters.empty() && parameters.back().default_at != 0)
      context_.fail(parameter.loc, "a parameter after one with a default needs a default too");
    if (parameters.size() + 1 == limits::kParameters)
      context_.fail(parameter.loc, "a function must have fewer than {} parameters",
                    limits::kParameters);
    describe(context_, parameter, parameter.variable);
    parameter.variable.passing = passing_of(parameter);
    parameters.push_back(parameter);
  }
  advance();
  Function& function = *context_.arena.make<Function>();
  function.declared = declared;
  function.is_const = (parse_modifiers() & kConst) != 0;
  parse_declarator_rest(function.declared);
  const Type* result = function.declared.type;
  if (result->is_unsized() || result->is(Kind::String))
    context_.fail(declared.loc, "a function cannot return '{}'", name_of(result));
  if (result->is(Kind::Void)) function.declared.semantic = {};
  if (declared.has(kUniform | kGroupShared | kIn | kOut | kTypedef))
    context_.fail(declared.loc, "'{}' has a modifier that is not for functions",
                  context_.text(declared.name));
  function.name = context_.text(declared.name);
  function.loc = declared.loc;
  function.result = result->ir;
  function.precise = declared.has(kPrecise);
  function.inputs = context_.arena.copy<Parameter>(parameters);
  function.scope = function.default_scope = context_.symbols.current();
  function.owner = context_.symbols.current()->record;
  function.is_instance = state_.in_instance;
  function.has_pending_types =
      is_undefined_struct(result) ||
      std::ranges::any_of(parameters, is_undefined_struct, &Parameter::type);
  if (function.owner != nullptr && !declared.has(kStatic)) {
    function.self = context_.arena.make<tree::Variable>();
    function.owner->has_methods = true;
    function.self->name = "this";
    function.self->type = function.owner->type->ir;
    function.self->passing = Passing::Reference;
  }
  list_parameters(context_, function);
  return function;
}

// How a struct is passed depends on its fields.
void Parser::complete_signature(Function& function) {
  if (!std::exchange(function.has_pending_types, false)) return;
  bool is_pending = is_undefined_struct(completed(function.declared.type));
  for (Parameter& parameter : function.inputs) {
    is_pending = is_undefined_struct(completed(parameter.type)) || is_pending;
    parameter.variable.passing = passing_of(parameter);
  }
  list_parameters(context_, function);
  function.has_pending_types = is_pending;
}

void Parser::parse_function(const Declared& declared, Scope* qualifier) {
  Scope* const home = qualifier != nullptr ? qualifier : context_.symbols.current();
  const auto inside = context_.symbols.enter(context_.symbols.with_bindings(
      home, qualifier != nullptr ? state_.member_bindings : nullptr));
  Function* function = &parse_signature(declared);
  const bool defines = is(TokenKind::LeftBrace);
  if (defines && context_.function != nullptr)
    context_.fail(declared.loc, "a function cannot be defined inside of another");
  Symbol* earlier = context_.symbols.find_own(home, declared.name);
  while (earlier != nullptr && !(earlier->is == Symbol::Is::Function && earlier->home == home &&
                                 have_same_parameters(*earlier->function, *function)))
    earlier = earlier->overload;
  if (earlier != nullptr) {
    if (earlier->function->declared.type->plain != function->declared.type->plain)
      context_.fail(declared.loc, "'{}' is already declared with another result", function->name);
    Function& declaration = *earlier->function;
    const bool specializes = qualifier != nullptr && specializes_member();
    if (defines && declaration.is_specialized && !specializes) return skip_group();
    if (defines && specializes && !std::exchange(declaration.is_specialized, true) &&
        declaration.state == Function::Body::Waiting)
      declaration.state = Function::Body::None;
    if (defines) take_definition(context_, declaration, *function);
    declaration.has_pending_types = declaration.has_pending_types || function->has_pending_types;
    function = &declaration;
  } else {
    if (qualifier != nullptr)
      context_.fail(declared.loc, "no '{}' with these parameters is declared there",
                    function->name);
    context_.symbols.declare(home, declared.name, declared.loc, Symbol::Is::Function)->function =
        function;
    context_.functions.push_back(function);
  }
  if (function->declared.attribute("vk::ext_type_def") != nullptr) {
    function->body_at = here_.at;  // its calls come after this
    type_definers_.push_back(function);
  }
  if (!defines) return expect(TokenKind::Semicolon);
  function->state = Function::Body::Waiting;
  function->body_at = here_.at;
  if (function->owner == nullptr) return parse_body(*function);
  skip_group();
  if (function->is_instance) return;
  function->owner->is_being_defined ? waiting_methods_.push_back(function) : check_body(*function);
}

void Parser::check_body(Function& function) {
  if (context_.reporter.is_in_trial()) return;
  if (function.state == Function::Body::None) find_later_body(function);
  if (function.state != Function::Body::Waiting) return;
  if (function.owner != nullptr && !function.owner->is_complete) return;
  const Replay replay(*this, function.body_at, function.scope);
  state_.in_instance = function.is_instance;
  with_recovery([&] { parse_body(function); });
}

void Parser::parse_body(Function& function) {
  const Changed checking(context_.function, &function);
  const auto inside = context_.symbols.enter(context_.symbols.new_scope(function.scope));
  const Changed no_waves(context_.wave_uses, 0);
  const u32 errors = context_.diagnostics.error_count();
  function.state = Function::Body::BeingChecked;
  complete_signature(function);
  note_raw_requirements(context_.current, context_, function.declared);
  // A type of inline SPIR-V may be a pointer, which SPIR-V does not let every call carry.
  if (holds_raw_type(function.declared.type)) function.must_inline = true;
  for (Parameter& parameter : function.inputs) {
    require_values(context_, parameter);
    if (holds_raw_type(parameter.type)) function.must_inline = true;
    const bool is_read_only = parameter.has(kConst | kPayload) || parameter.type->is_patch();
    context_.symbols.declare_value(
        context_.symbols.current(), parameter.name,
        context_.variable(&parameter.variable, parameter.type, parameter.loc,
                          is_read_only ? Access::ReadOnly : Access::Writable));
  }
  tree::StmtList body;
  parse_statements(body);
  function.body = body.first;
  function.state = Function::Body::Checked;
  function.uses_waves = context_.wave_uses != 0;
  const bool may_lack_result = function.result != ir::TypeId::Void &&
                               context_.diagnostics.error_count() == errors &&
                               can_complete(context_, body.first);
  if (may_lack_result)
    context_.diagnostics.named_warning("return-type", tokens_[here_.at - 1].loc,
                                       "'{}' can reach its end without returning a value",
                                       function.name);
}

}  // namespace shale::hlsl
