// Declarators, their semantics and their initializers.
#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "front/hlsl/check/attributes.h"
#include "front/hlsl/check/declared_types.h"
#include "front/hlsl/check/uniforms.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

// Reads the rest of `text`, after its first `skipped` characters, as a decimal number.
std::optional<u32> number_after(std::string_view text, size_t skipped) {
  u32 number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] =
      std::from_chars(text.data() + std::min(skipped, text.size()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

}  // namespace

// The inside of `register(t3, space1)`, or of the older `register(ps, t3)`.
void Parser::parse_register(Declared& declared) {
  Register place;
  std::optional<Stage> only_for;
  do {
    const Loc at = loc();
    const std::string_view text = exprs_.text(expect_name());
    const char letter = lower_case(text)[0];
    const std::optional<u32> number = text.size() == 1 ? 0 : number_after(text, 1);
    if (text.starts_with("space") && number_after(text, 5) && !place.space) {
      place.space = number_after(text, 5);
    } else if (number && !place.space &&
               std::string_view("bcistu").find(letter) != std::string_view::npos) {
      place.letter = letter;
      place.number = *number;
      if (is(TokenKind::LeftBracket))
        place.number += exprs_.unsigned_value(required(parse_index()), "a register's offset");
    } else if (Options profile; is(TokenKind::Comma) &&
                                set_profile(profile, std::string(text.substr(0, 2)) + "_6_0")) {
      only_for = profile.stage;
    } else {
      exprs_.fail({at, DiagnosticId::Syntax},
                  "'{}' does not fit here; a register is given as in register(t0, space1)", text);
    }
  } while (accept(TokenKind::Comma));
  // The first `register` annotation wins, unless a later one names the stage being compiled.
  if (only_for ? only_for == exprs_.options.stage : !declared.place) declared.place = place;
}

// The inside of `packoffset(c2.y)`.
void Parser::parse_pack_offset(Declared& declared) {
  const Loc at = loc();
  const std::string text = lower_case(exprs_.text(expect_name()));
  const std::optional<u32> number = number_after(text, 1);
  const std::string_view letter = accept(TokenKind::Dot) ? exprs_.text(expect_name()) : "x";
  const size_t component = std::string_view("xyzwrgba").find(letter);
  if (text[0] != 'c' || !number || *number > 0xFFFFFF || letter.size() != 1 ||
      component == std::string_view::npos)
    exprs_.fail({at, DiagnosticId::Syntax, {at, previous_loc()}},
                "packoffset takes a place such as c2 or c2.y");
  if (!variables_.is_in_buffer() || declared.type == nullptr)
    exprs_.fail(at, "packoffset is only for the members of a cbuffer or a tbuffer");
  declared.offset =
      packed_offset(exprs_.reporter, declared.type, *number, static_cast<u32>(component % 4), at);
}

// In a struct, `uint a : B` is a bit-field if B is a constant. Otherwise B is a semantic.
bool Parser::is_bit_field_width(const Declared& declared) {
  if (word(1) == Word::Sizeof) return true;
  const Record* record = symbols_.current()->record;
  if (record == nullptr || !record->is_being_defined) return false;
  const Symbol* symbol = symbols_.find(token(1).name);
  return symbol != nullptr && symbol->is == Symbol::Is::Value && is_constant(symbol->value) &&
         declared.type->size() == 1 && declared.type->is_arithmetic() &&
         !is_float(declared.type->base);
}

void Parser::parse_semantics(Declared& declared) {
  while (is(TokenKind::Colon) && token(1).is(TokenKind::Identifier) &&
         !is_bit_field_width(declared)) {
    advance();
    const std::string_view text = exprs_.text(token().name);
    advance();
    if (!is(TokenKind::LeftParen)) {
      if (declared.semantic.empty()) declared.semantic = text;
    } else if (text == "read" || text == "write") {
      skip_group();  // a payload access qualifier, which SPIR-V does not have
    } else {
      if (text != "register" && text != "packoffset") expected("the end of the declaration");
      advance();
      text == "register" ? parse_register(declared) : parse_pack_offset(declared);
      expect(TokenKind::RightParen);
    }
  }
}

// Gives the scope that qualifies the name, as in `Light::shade`, or null.
Scope* Parser::parse_declared_name(Declared& declared) {
  declared.loc = loc();
  const Symbol* symbol =
      is_name() && token(1).is(TokenKind::Less) ? symbols_.find(token().name) : nullptr;
  if (is_double_colon() || is_double_colon(1) ||
      (symbol != nullptr && symbol->is == Symbol::Is::Template)) {
    const Named named = parse_name();
    declared.name = named.name;
    return named.qualifier;
  }
  declared.name = parse_name_or_operator();
  return nullptr;
}

// The array dimensions, attributes and semantics that follow a name.
void Parser::parse_declarator_rest(Declared& declared) {
  declared.type = parse_dimensions(declared.type);
  declared.attributes = parse_attributes(declared.attributes);
  if (declared.type != nullptr) parse_semantics(declared);
}

// Inner braces mean nothing in HLSL, so the list is flattened.
void Parser::parse_list(TypedExprVector& items) {
  const auto nested = nest();
  expect(TokenKind::LeftBrace);
  while (!is(TokenKind::RightBrace)) {
    is(TokenKind::LeftBrace) ? parse_list(items) : items.push_back(parse_assignment());
    if (!accept(TokenKind::Comma)) break;
  }
  expect(TokenKind::RightBrace);
}

// Gives the initializer converted to the declared type, an Error node after an error, or no node if
// there is no initializer.
TypedExpr Parser::parse_initializer(Declared& declared) {
  const Loc at = loc();
  const bool has_value = accept(TokenKind::Assign);
  if (declared.type == nullptr && (!has_value || is(TokenKind::LeftBrace)))
    exprs_.fail(declared.loc, "an 'auto' variable needs one value to take its type from");
  if (has_value ? declared.type != nullptr && is_spelled("sampler_state")
                : is(TokenKind::LeftBrace) && symbols_.current()->is_namespace) {
    exprs_.warn("effects-syntax", at, "effects are not supported, so this state is ignored");
    if (has_value) advance();
    skip_group();
    return {};
  }
  if (!has_value) return {};
  // Real shaders have `T x = x = value`. It is legal, since `x` is in scope in its own initializer.
  if (is_name() && token().name == declared.name && token(1).is(TokenKind::Assign))
    seek(here_.at + 2);
  if (!is(TokenKind::LeftBrace)) {
    const TypedExpr value = parse_assignment();
    return checked([&] { return initialize_from_value(exprs_, declared, value); }, value);
  }
  TypedExprVector items;
  parse_list(items);
  return checked([&] { return initialize_from_list(exprs_, declared, items, at); }, items);
}

// Parses what follows the name of a variable, a field or a typedef, and declares it.
void Parser::parse_variable(Declared declared, Scope* qualifier, tree::StmtList* out) {
  Scope* const scope = symbols_.current();
  parse_declarator_rest(declared);
  if (is(TokenKind::Less)) skip_angles();  // annotations, from the Effects framework
  if (declared.has(modifier::kTypedef)) {
    if (declared.type == nullptr) exprs_.fail(declared.loc, "a typedef cannot be 'auto'");
    const Type* type = with_qualifiers(exprs_.types, declared.type, declared.modifiers);
    symbols_.declare_type(scope, declared.name, declared.loc, type)->attributes =
        attributes_of_alias(exprs_.arena, declared);
    return;
  }
  if (declared.type != nullptr) {
    templates_.completed(declared.type);
    require_storable(exprs_, declared);
    const bool is_member = out == nullptr && !scope->is_namespace && qualifier == nullptr;
    if (is_member && !declared.has(modifier::kStatic)) return parse_field(*scope->record, declared);
  }
  TypedExpr initial;
  {
    const auto inside = symbols_.enter(
        qualifier != nullptr ? symbols_.with_bindings(qualifier, state_.member_bindings) : scope);
    const ScopedValue own_name(state_.initialized, out != nullptr ? &declared : nullptr);
    initial = parse_initializer(declared);
  }
  if (initial.node != nullptr && is_error(initial)) {
    if (qualifier == nullptr) variables_.declare_after_error(declared);
  } else if (qualifier != nullptr) {
    variables_.define_static_member(qualifier, declared, initial, specializes_member());
  } else if (out != nullptr) {
    variables_.declare_local(declared, initial, *out);
  } else {
    variables_.declare_global(declared, initial);
  }
}

void Parser::parse_declaration(const Attribute* attributes, tree::StmtList* out) {
  const Specifiers specifiers = parse_specifiers(attributes);
  if (specifiers.defines_type && accept(TokenKind::Semicolon)) return;
  do {
    Declared declared = specifiers;
    const bool is_unnamed_bit_field = is(TokenKind::Colon) && !is_double_colon() &&
                                      out == nullptr && symbols_.current()->record != nullptr &&
                                      !declared.has(modifier::kStatic | modifier::kTypedef);
    Scope* qualifier = is_unnamed_bit_field ? nullptr : parse_declared_name(declared);
    if (is(TokenKind::LeftParen)) {
      // A function that is declared inside another function belongs to the file scope.
      const auto outside = symbols_.enter(out != nullptr ? symbols_.globals() : symbols_.current());
      return parse_function(declared, qualifier);
    }
    parse_variable(declared, qualifier, out);
  } while (accept(TokenKind::Comma));
  expect(TokenKind::Semicolon);
}

}  // namespace shale::hlsl
