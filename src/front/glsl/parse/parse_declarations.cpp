// Parses declarations and types.
#include <span>
#include <utility>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/parameterized_types.h"
#include "front/glsl/interface/stage_layout.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

bool Parser::at_type() {
  const Keyword found = keyword();
  if (found != Keyword::None || !at(Identifier)) return starts_type(found);
  const Symbol* symbol = symbols_.find(token_->name);
  return symbol != nullptr ? symbol->kind == Symbol::Kind::Type
                           : env_.text(token_->name).starts_with("gl_") &&
                                 declare_built_in_type(types_, symbols_, env_.text(token_->name));
}

// A type starts a declaration unless it is a constructor, which shows as a `(` after any array
// sizes or type parameters.
bool Parser::at_declaration() {
  const Word first = word(*token_);
  if (starts_qualifier(first.keyword))
    return first.keyword != Keyword::Flag || !peek().is(LeftParen);
  if (first.keyword == Keyword::Precision || first.keyword == Keyword::Struct ||
      first.keyword == Keyword::SpirvType)
    return true;
  if (!at_type()) return at(Identifier) && first.keyword == Keyword::None && peek().is(Identifier);
  const Token* after = token_ + 1;
  for (int brackets = 0, angles = 0; !after->is(End) && !after->is(Semicolon); ++after) {
    if (brackets == 0 && angles == 0 && !after->is(LeftBracket) && !after->is(Less)) break;
    brackets += (after->is(LeftBracket) || after->is(LeftParen) ? 1 : 0) -
                (after->is(RightBracket) || after->is(RightParen) ? 1 : 0);
    if (brackets == 0) angles += (after->is(Less) ? 1 : 0) - (after->is(Greater) ? 1 : 0);
  }
  return !after->is(LeftParen);
}

void Parser::parse_default_precision() {
  advance();
  if (keyword() != Keyword::PrecisionQualifier) expected("'highp', 'mediump' or 'lowp'");
  const auto precision = static_cast<Precision>(take_keyword().value);
  const Loc loc = token_->loc;
  set_default_precision(types_, symbols_, parse_type(), precision, loc);
  expect(Semicolon);
}

bool Parser::parse_declaration(StmtList& out) {
  builder_.start_statement();
  if (keyword() == Keyword::SpirvExecutionMode) {
    const Loc loc = token_->loc;
    const auto form = static_cast<RawOperands>(take_keyword().value);
    add_raw_execution_mode(builder_, shader_, form, parse_raw_arguments(), loc);
    expect(Semicolon);
    return false;
  }
  if (keyword() == Keyword::Precision) {
    parse_default_precision();
    return false;
  }
  Attributes attributes;
  parse_attributes(attributes);
  const Token* start = token_;
  const Qualifiers qualifiers = parse_qualifiers();
  const bool names_block = at(Identifier) && keyword() == Keyword::None &&
                           (peek().is(LeftBrace) || qualifiers.layout->has(Key::BufferReference));
  if (token_ != start && (names_block || (!at_type() && !peek().is(Identifier)) || at(Semicolon))) {
    parse_after_qualifiers(qualifiers);
    return false;
  }

  const TypeId base = parse_type();
  if (accept(Semicolon)) {
    check_empty_declaration(types_, shader_, qualifiers, base);
    return false;
  }
  // The grammar lets the first declarator be empty, as in `int, a;`.
  for (bool first = !at(Comma); first || accept(Comma); first = false) {
    const Token& name = expect_identifier("a name");
    if (first && at(LeftParen)) {
      parse_function(qualifiers, {name.name, name.loc, base}, attributes);
      return true;
    }
    const TypeId type = parse_array_suffix(base);
    try {
      declare_variable(builder_, symbols_, shader_, qualifiers, {name.name, name.loc, type},
                       accept(Assign) ? parse_initializer(type) : nullptr, out);
    } catch (const front::Abandoned&) {
      symbols_.declare(name.name, name.loc, Symbol::Kind::Invalid);
      throw;
    }
  }
  expect(Semicolon);
  return false;
}

// Parses what can follow qualifiers when no type does: a block, a layout default, or the names of
// existing variables to qualify.
void Parser::parse_after_qualifiers(const Qualifiers& qualifiers) {
  const bool adds_to_variables =
      at(Identifier) && !peek().is(LeftBrace) && !qualifiers.layout->has(Key::BufferReference);
  if (!adds_to_variables && !symbols_.at_global_scope())
    env_.diagnostics.fatal(qualifiers.loc, "this must be declared at global scope");
  if (adds_to_variables) {
    do {
      const Token& name = expect_identifier("a type");
      add_qualifiers(builder_, symbols_, shader_, qualifiers, name.name, name.loc);
    } while (accept(Comma));
  } else if (at(Semicolon)) {
    declare_stage_layout(types_, shader_, qualifiers);
  } else if (peek().is(Semicolon)) {
    const Token& name = expect_identifier("a type");
    declare_reference(types_, symbols_, name.name, name.loc);
  } else {
    parse_block(qualifiers);
  }
  expect(Semicolon);
}

void Parser::parse_block(const Qualifiers& qualifiers) {
  Block block;
  block.qualifiers = qualifiers;
  block.loc = token_->loc;
  block.name = expect_identifier("a type").name;
  block.fields = parse_fields();
  if (!at(Semicolon)) {
    if (!at(Identifier) || keyword() != Keyword::None) missing(Semicolon);
    block.instance = advance().name;
    parse_array_sizes(block.sizes);
  }
  declare_block(builder_, symbols_, shader_, block);
}

void Parser::parse_function(const Qualifiers& qualifiers, Declarator declarator,
                            Attributes attributes) {
  SmallVector<tree::Variable*> parameters;
  SmallVector<Name> names;
  expect(LeftParen);
  skip_void_list();
  for (bool more = !at(RightParen); more; more = accept(Comma)) {
    const Qualifiers own = parse_qualifiers();
    if (own.is_attribute_or_varying || (keyword() == Keyword::Struct && env_.is_opengl()))
      env_.error(own.loc, "a parameter cannot be an attribute or a varying, or define a struct");
    Declarator parameter{Name::None, token_->loc, parse_type()};
    if (at(Identifier)) {
      parameter.loc = token_->loc;
      parameter.name = expect_identifier("a name").name;
      parameter.type = parse_array_suffix(parameter.type);
    }
    parameters.push_back(make_parameter(types_, symbols_, own, parameter));
    names.push_back(parameter.name);
  }
  expect(RightParen);
  parse_attributes(attributes);
  if (at(LeftBrace) && !symbols_.at_global_scope())
    env_.diagnostics.fatal(declarator.loc,
                           "a function cannot be defined inside another; is a '}}' missing?");
  Function* function =
      declare_function(types_, symbols_, qualifiers, declarator, parameters, at(LeftBrace));
  if (attributes.function != 0) function->control = attributes.function;
  if (!at(LeftBrace)) return expect(Semicolon);

  const OpenScope scope(symbols_);
  begin_function_body(env_, symbols_, current_, *function, names);
  const u32 errors = env_.diagnostics.error_count();
  // Only in ES 100 does the body have a scope apart from that of the parameters.
  function->body = parse_body(env_.version.number == 100);
  end_function_body(env_, current_, env_.diagnostics.error_count() != errors);
}

std::span<Field> Parser::parse_fields() {
  const front::Nested nested = nest();
  SmallVector<Field> fields;
  expect(LeftBrace);
  while (!accept(RightBrace)) {
    Qualifiers qualifiers = parse_qualifiers();
    if (keyword() == Keyword::Struct && env_.version.number != 110)
      env_.error(token_->loc, "a struct cannot be defined inside a struct or block");
    const TypeId base = at(LeftBrace) && qualifiers.storage != Storage::None
                            ? declare_nameless_block(builder_, symbols_, shader_,
                                                     std::exchange(qualifiers, {}), parse_fields())
                            : parse_type();
    do {
      const Token& name = expect_identifier("the name of a member");
      fields.push_back(
          {name.name, name.loc, parse_array_suffix(base), qualifiers, nullptr, {}, false});
    } while (accept(Comma));
    expect(Semicolon);
  }
  return env_.arena.copy<Field>(fields);
}

TypeId Parser::parse_type() {
  const TypeId element = parse_element_type();
  if (at(LeftBracket)) env_.require(kArrayValues, token_->loc, "a size after a type");
  return parse_array_suffix(element);
}

TypeId Parser::parse_element_type() {
  switch (keyword()) {
    case Keyword::Type: {
      const TypeId written{take_keyword().value};
      return written < TypeId::FirstInterned ? written : type_for_target(types_, written);
    }
    case Keyword::Struct: return parse_struct();
    case Keyword::Parameterized: return parse_parameterized_type();
    case Keyword::SpirvType: {
      const Loc loc = advance().loc;
      return make_raw_type(types_, parse_raw_arguments(), loc);
    }
    default: break;
  }
  const bool is_known = at_type();
  const Token& name = expect_identifier("a type");
  if (is_known) return symbols_.find(name.name)->type;
  report_unknown_type(env_, symbols_, name.name, name.loc);
  // After a keyword that this version lacks, parsing can go on only if the keyword is a type and a
  // name follows it.
  const Word meaning = symbols_.cache(name.name).word;
  if (meaning.availability != nullptr && (!starts_type(meaning.keyword) || !at(Identifier)))
    throw front::Abandoned{};
  return TypeId::None;
}

TypeId Parser::parse_struct() {
  Loc loc = advance().loc;
  Name name = Name::None;
  if (!at(LeftBrace)) {
    loc = token_->loc;
    name = expect_identifier("the name of a struct").name;
  }
  return declare_struct(types_, symbols_, name, loc, parse_fields());
}

TypeId Parser::parse_parameterized_type() {
  const front::Nested nested = nest();
  const Loc loc = token_->loc;
  const auto kind = static_cast<Parameterized>(take_keyword().value);
  const bool has_component = kind < Parameterized::TensorLayout;
  expect(Less);
  const TypeId component = has_component ? parse_type() : TypeId::Void;
  ExprVector parameters;
  while ((!has_component && parameters.empty()) || accept(Comma))
    parameters.push_back(parse_binary(pp::binary_precedence(ShiftLeft)));
  expect(Greater);
  return parameterized_type(builder_, kind, component, parameters, loc);
}

TypeId Parser::parse_dimensions(TypeId element) {
  const Loc loc = token_->loc;
  ArraySizes sizes;
  parse_array_sizes(sizes);
  return with_sizes(types_, element, sizes, loc);
}

void Parser::parse_array_sizes(ArraySizes& sizes) {
  const front::Nested nested = nest();
  while (accept(LeftBracket)) {
    const ir::Value size =
        at(RightBracket) ? ir::Value() : array_size(builder_, parse_conditional());
    expect(RightBracket);
    sizes.push_back(size);
  }
}

}  // namespace shale::glsl
