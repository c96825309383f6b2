// The declarations and bodies of functions.
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/functions.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

Parameter Parser::parse_parameter() {
  Parameter parameter;
  Declared& declared = parameter;
  declared = parse_specifiers(nullptr);
  if (declared.type == nullptr) exprs_.fail(declared.loc, "a parameter cannot be 'auto'");
  if (is_name()) {
    declared.loc = loc();
    declared.name = expect_name();
  }
  parse_declarator_rest(declared);
  if (!is(TokenKind::Assign)) return parameter;
  if (declared.has(modifier::kOut))
    exprs_.fail(declared.loc, "an out parameter cannot have a default");
  // Each call parses the default argument again. Here it is only checked for errors, or skipped if
  // it may depend on template arguments or on later members of a struct.
  parameter.default_at = here_.at + 1;
  if (state_.in_instance || symbols_.current()->record != nullptr) {
    advance();
    skip_parameter();
  } else {
    Declared copy = declared;
    templates_.completed(copy.type);
    required(parse_initializer(copy));
  }
  return parameter;
}

// Parses from the opening parenthesis up to the body or the semicolon. `declared` holds the result
// type and the name, which are already parsed.
Function& Parser::parse_signature(Declared declared) {
  if (declared.type == nullptr) exprs_.fail(declared.loc, "a function's result cannot be 'auto'");
  SmallVector<Parameter, 4> parameters;
  expect(TokenKind::LeftParen);
  if (is_spelled("void") && token(1).is(TokenKind::RightParen)) advance();
  while (!is(TokenKind::RightParen)) {
    if (!parameters.empty()) expect(TokenKind::Comma);
    Parameter parameter = parse_parameter();
    check_parameter(exprs_, parameter, parameters);
    parameters.push_back(parameter);
  }
  advance();
  const bool is_const = (parse_modifiers() & modifier::kConst) != 0;
  parse_declarator_rest(declared);
  Function& function = make_function(exprs_, declared, parameters, symbols_.current());
  function.is_const = is_const;
  function.is_instance = state_.in_instance;
  return function;
}

void Parser::parse_function(const Declared& declared, Scope* qualifier) {
  const bool is_qualified = qualifier != nullptr;
  Scope* const home = is_qualified ? qualifier : symbols_.current();
  const auto inside =
      symbols_.enter(symbols_.with_bindings(home, is_qualified ? state_.member_bindings : nullptr));
  Function& parsed = parse_signature(declared);
  const bool defines = is(TokenKind::LeftBrace);
  if (defines && function_.get() != nullptr)
    exprs_.fail(declared.loc, "a function cannot be defined inside of another");
  Function& function = declare_function(exprs_, symbols_, home, parsed, is_qualified);
  if (&function == &parsed) {
    shader_.functions.push_back(&function);
  } else if (defines && !redefine(exprs_, function, parsed, is_qualified && specializes_member())) {
    return skip_group();
  }
  if (function.declared.attribute("vk::ext_type_def") != nullptr) {
    function.body_at = here_.at;  // parse_defined_type searches for a call from here
    type_definers_.push_back(&function);
  }
  if (!defines) return expect(TokenKind::Semicolon);
  function.state = Function::Body::Waiting;
  function.body_at = here_.at;
  if (function.owner == nullptr) return parse_body(function);
  skip_group();
  if (function.is_instance) return;
  function.owner->is_being_defined ? waiting_methods_.push_back(&function)
                                   : templates_.complete_body(function);
}

void Parser::parse_body(Function& function) {
  const auto checking = function_.enter(&function);
  const auto own_count = function_.restart_wave_count();
  const auto inside = symbols_.enter(symbols_.new_scope(function.scope));
  const u32 errors = exprs_.diagnostics.error_count() + undeclared_.failures();
  function.state = Function::Body::BeingChecked;
  templates_.complete_signature(function);
  note_raw_requirements(function_, shader_.interface, function.declared);
  declare_parameters(exprs_, symbols_, function);
  tree::StmtList body;
  parse_statements(body);
  function.body = body.first;
  function.state = Function::Body::Checked;
  function.uses_waves = function_.wave_uses() != 0;
  // An error may have dropped a `return`.
  if (exprs_.diagnostics.error_count() + undeclared_.failures() == errors)
    warn_of_missing_return(exprs_, function, previous_loc());
}

}  // namespace shale::hlsl
