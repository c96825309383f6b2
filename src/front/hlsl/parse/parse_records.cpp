// Structs, enums and constant buffers.
#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/records.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

// Parses a definition such as `struct Outer::Inner { ... }`. If no definition follows the qualified
// name, consumes nothing and gives null.
Record* Parser::try_qualified_struct() {
  const Position start = here_;
  const Named named = parse_name();
  if (!is(TokenKind::LeftBrace) && !is(TokenKind::Colon)) {
    here_ = start;
    return nullptr;
  }
  if (named.symbol == nullptr) undeclared_.fail(named);
  Record* record =
      named.type != nullptr && named.type->is(Kind::Struct) ? named.type->record : nullptr;
  if (record == nullptr || record->is_complete || record->is_pending || record->is_being_defined)
    exprs_.fail(named.loc, "'{}' is not a struct that is only declared", exprs_.text(named.name));
  Scope* around = symbols_.with_bindings(record->scope->parent, state_.member_bindings);
  SymbolTable::reparent(record->scope, around);
  const auto inside = symbols_.enter(around);
  parse_struct_definition(*record);
  return record;
}

// A definition, a forward declaration, or a use as in `struct Light light;`.
const Type* Parser::parse_struct(Specifiers& specifiers) {
  const bool is_interface = word() == Word::Interface;
  advance();
  parse_attributes();
  const Loc at = loc();
  const bool is_qualified =
      is_double_colon() || (is_name() && (is_double_colon(1) || token(1).is(TokenKind::Less)));
  if (const Record* record = is_qualified ? try_qualified_struct() : nullptr) {
    specifiers.defines_type = true;
    return record->type;
  }
  const bool defines = !is_qualified && (!is_name() || token(1).is(TokenKind::LeftBrace) ||
                                         token(1).is(TokenKind::Colon));
  if (is_qualified ||
      (!defines && !token(1).is(TokenKind::Semicolon) && symbols_.find(token().name) != nullptr)) {
    const Type* type = parse_named_type(specifiers);
    if (!type->is(Kind::Struct) && !type->is_dependent())
      exprs_.fail(at, "'{}' is not a struct", name_of(type));
    return type;
  }
  const Name name = is_name() ? expect_name() : Name::None;
  Record& record = declare_struct(exprs_.types, symbols_, name, at, defines);
  record.is_interface = is_interface;
  specifiers.defines_type = true;
  if (!defines) return record.type;
  Record* outer = symbols_.current()->record;
  const bool is_member = outer != nullptr && outer->scope == symbols_.current();
  if (state_.in_instance && is_member) {
    record.definition_at = here_.at;
    record.is_pending = true;
    skip_construct();
  } else {
    parse_struct_definition(record);
  }
  if (is_member && name == Name::None && is(TokenKind::Semicolon) &&
      !specifiers.has(modifier::kStatic | modifier::kTypedef)) {
    specifiers.type = templates_.completed(record.type);
    add_anonymous_member(symbols_, *outer, specifiers);
  }
  return record.type;
}

// Whether these tokens name a template parameter, or a struct member that could be an alias of one.
bool Parser::mentions_parameters(u32 first, u32 end) {
  return std::ranges::any_of(tokens_.subspan(first, end - first), [&](const pp::Token& part) {
    const Symbol* symbol = part.is(TokenKind::Identifier) ? symbols_.find(part.name) : nullptr;
    return symbol != nullptr && (symbol->home->binds_parameters || symbol->home->record != nullptr);
  });
}

// Starts at the colon before the bases, or at the opening brace.
void Parser::parse_struct_definition(Record& record) {
  const Record* outer = symbols_.current()->record;
  const size_t first_method = waiting_methods_.size();
  {
    const ScopedValue defining(record.is_being_defined, true);
    for (bool has_base = accept(TokenKind::Colon); has_base; has_base = accept(TokenKind::Comma)) {
      const u32 first = here_.at;
      const Type* base = parse_type();
      add_base(exprs_.reporter, symbols_, record, base, tokens_[first].loc,
               state_.in_instance && mentions_parameters(first, here_.at));
    }
    const auto inside = symbols_.enter(record.scope);
    const auto no_function = function_.enter(nullptr);
    const auto no_buffer = variables_.enter_buffer(nullptr);
    const auto in_braces = leave_template_arguments();
    parse_declarations_in_braces();
  }
  complete_struct(exprs_, record);
  decorate_members(exprs_, record);
  // A method can use every member of its enclosing structs, so its body is checked only when the
  // outermost struct is complete.
  if (outer != nullptr && outer->is_being_defined) return;
  for (size_t i = first_method; i < waiting_methods_.size(); ++i)
    templates_.complete_body(*waiting_methods_[i]);
  waiting_methods_.resize(first_method);
}

// What follows the declarator of a field.
void Parser::parse_field(Record& record, const Declared& declared) {
  const TypedExpr width = accept(TokenKind::Colon) ? required(parse_conditional()) : TypedExpr();
  if (is(TokenKind::Assign)) exprs_.fail(loc(), "a field cannot have an initializer");
  add_field(exprs_, symbols_, record, declared, width);
}

const Type* Parser::parse_enum(Specifiers& specifiers) {
  advance();
  const bool is_scoped = accept(Word::Struct);
  if (is_name() && (is_name(1) || is_double_colon(1))) return parse_named_type(specifiers);
  const Loc at = loc();
  const Name name = is_name() ? expect_name() : Name::None;
  const Type* stated = accept(TokenKind::Colon) ? parse_type() : nullptr;
  const bool defines = name == Name::None || !is(TokenKind::Semicolon);
  Record& record = declare_enum(exprs_, symbols_, name, at, stated, is_scoped, defines);
  specifiers.defines_type = true;
  if (!defines) return record.type;
  EnumBuilder builder(exprs_, symbols_, record, stated != nullptr);
  const auto inside = symbols_.enter(record.scope);
  expect(TokenKind::LeftBrace);
  while (!is(TokenKind::RightBrace)) {
    const Loc name_at = loc();
    const Name enumerator = expect_name();
    builder.add(enumerator, name_at,
                accept(TokenKind::Assign) ? required(parse_conditional()) : TypedExpr());
    if (!accept(TokenKind::Comma)) break;
  }
  expect(TokenKind::RightBrace);
  builder.finish();
  return record.type;
}

void Parser::parse_buffer(const Attribute* attributes) {
  const bool is_tbuffer = word() == Word::Tbuffer;
  if (!symbols_.current()->is_namespace)
    exprs_.fail(loc(), "a cbuffer or a tbuffer cannot be declared here");
  advance();
  Declared declared;
  declared.loc = loc();
  declared.attributes = attributes;
  if (is_name()) declared.name = expect_name();
  parse_semantics(declared);
  Record& members = variables_.begin_buffer(declared, is_tbuffer);
  {
    const auto inside = variables_.enter_buffer(&members);
    parse_declarations_in_braces();
  }
  variables_.finish_buffer(declared, members, is_tbuffer);
}

}  // namespace shale::hlsl
