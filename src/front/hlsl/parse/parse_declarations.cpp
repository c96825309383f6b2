// Declarators, their semantics and their initializers.
#include <charconv>

#include "front/hlsl/check/variables.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

// The number that is all of `text` after its first `skipped` characters.
std::optional<u32> number_after(std::string_view text, size_t skipped) {
  u32 number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + std::min(skipped, text.size()), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

void Parser::parse_register(Declared& declared) {
  Register place;
  std::optional<Stage> only_for;
  do {
    const Loc at = loc();
    const std::string_view text = context_.text(expect_name());
    const char letter = lower_case(text)[0];
    const std::optional<u32> number = text.size() == 1 ? 0 : number_after(text, 1);
    if (text.starts_with("space") && number_after(text, 5) && !place.space) {
      place.space = number_after(text, 5);
    } else if (number && !place.space &&
               std::string_view("bcistu").find(letter) != std::string_view::npos) {
      place.letter = letter;
      place.number = *number;
      if (is(TokenKind::LeftBracket))
        place.number += context_.unsigned_value(parse_index(), "a register's offset");
    } else if (Options profile; is(TokenKind::Comma) &&
                                set_profile(profile, std::string(text.substr(0, 2)) + "_6_0")) {
      only_for = profile.stage;
    } else {
      context_.fail(at, "'{}' does not fit here; a register is given as in register(t0, space1)",
                    text);
    }
  } while (accept(TokenKind::Comma));
  // The first register counts, unless a later one is for this stage alone.
  if (only_for ? only_for == context_.options.stage : !declared.place) declared.place = place;
}

void Parser::parse_pack_offset(Declared& declared) {
  const Loc at = loc();
  const std::string text = lower_case(context_.text(expect_name()));
  const std::optional<u32> number = number_after(text, 1);
  size_t component = 0;
  if (accept(TokenKind::Dot))
    component =
        std::string_view("x y z w r g b a ").find(std::string(context_.text(expect_name())) + ' ');
  if (text[0] != 'c' || !number || *number > 0xFFFFFF || component == std::string_view::npos)
    context_.fail(at, "packoffset takes a place such as c2 or c2.y");
  if (buffer_ == nullptr)
    context_.fail(at, "packoffset is only for the members of a cbuffer or a tbuffer");
  const auto start = static_cast<u32>(component / 2 % 4) * 4;
  const Type* type = declared.type;
  if (start != 0 && (type->is_aggregate() || type->is(Kind::Matrix) ||
                     start + type->size() * bit_width(scalar_of(type->base)) / 8 > 16))
    context_.fail(at, "'{}' does not fit into the rest of a register, so it must start one",
                  name_of(type));
  declared.offset = *number * 16 + start;
}

void Parser::parse_semantics(Declared& declared) {
  while (is(TokenKind::Colon) && token(1).is(TokenKind::Identifier)) {
    const Record* record = context_.symbols.current()->record;
    if (const Symbol* symbol = record != nullptr && record->is_being_defined
                                   ? context_.symbols.find(token(1).name)
                                   : nullptr;
        word(1) == Word::Sizeof ||
        (symbol != nullptr && symbol->is == Symbol::Is::Value &&
         Context::is_constant(symbol->value) && declared.type->size() == 1 &&
         declared.type->is_arithmetic() && !is_float(declared.type->base)))
      return;  // the width of a bit-field
    advance();
    const std::string_view text = context_.text(token().name);
    advance();
    if (!is(TokenKind::LeftParen)) {
      if (declared.semantic.empty()) declared.semantic = text;
    } else if (text == "read" || text == "write") {
      skip_group();  // who may touch a payload's field
    } else {
      if (text != "register" && text != "packoffset") expected("the end of the declaration");
      advance();
      text == "register" ? parse_register(declared) : parse_pack_offset(declared);
      expect(TokenKind::RightParen);
    }
  }
}

Scope* Parser::parse_declared_name(Declared& declared) {
  declared.loc = loc();
  const Symbol* symbol =
      is_name() && token(1).is(TokenKind::Less) ? context_.symbols.find(token().name) : nullptr;
  if (is_double_colon() || is_double_colon(1) ||
      (symbol != nullptr && symbol->is == Symbol::Is::Template)) {
    const Named named = parse_name();
    declared.name = named.name;
    return named.qualifier;
  }
  declared.name = word() == Word::Operator ? parse_operator_name() : expect_name();
  return nullptr;
}

void Parser::parse_declarator_rest(Declared& declared) {
  declared.type = parse_dimensions(declared.type);
  declared.attributes = parse_attributes(declared.attributes);
  if (declared.type != nullptr) parse_semantics(declared);
}

void Parser::parse_list(TypedExprVector& items) {
  const Nested nested(*this);
  expect(TokenKind::LeftBrace);
  while (!is(TokenKind::RightBrace)) {
    is(TokenKind::LeftBrace) ? parse_list(items) : items.push_back(parse_assignment());
    if (!accept(TokenKind::Comma)) break;
  }
  expect(TokenKind::RightBrace);
}

// Completes the type. The node is null if there is no initializer.
TypedExpr Parser::parse_initializer(Declared& declared) {
  const Loc at = loc();
  const bool has_value = accept(TokenKind::Assign);
  if (declared.type == nullptr) {
    if (!has_value || is(TokenKind::LeftBrace))
      context_.fail(declared.loc, "an 'auto' variable needs one value to take its type from");
    const TypedExpr value = concrete(context_, parse_assignment());
    declared.type = value.type;
    return value;
  }
  if (has_value ? is_spelled("sampler_state")
                : is(TokenKind::LeftBrace) && context_.symbols.current()->is_namespace) {
    context_.warn("effects-syntax", at, "effects are not supported, so this state is ignored");
    if (has_value) advance();
    skip_group();
    return {};
  }
  if (!has_value) return {};
  // A variable is in scope in its own initializer, and `T x = x = value` is a slip that DXC takes.
  if (is_name() && token().name == declared.name && token(1).is(TokenKind::Assign))
    seek(here_.at + 2);
  if (!is(TokenKind::LeftBrace)) {
    const TypedExpr value = parse_assignment();
    if (declared.type->is_unsized() && !holds_resource(declared.type) &&
        value.type->is(Kind::Array))
      declared.type = context_.types.array(declared.type->element, value.type->length());
    return convert(context_, value, declared.type);
  }
  TypedExprVector items;
  parse_list(items);
  const TypedExpr value = initialize(context_, declared.type, items, at);
  if (declared.type->is_unsized())
    declared.type = context_.types.array(declared.type->element, value.type->length());
  return value;
}

void Parser::parse_variable(Declared declared, Scope* qualifier, tree::StmtList* out) {
  Scope* const scope = context_.symbols.current();
  parse_declarator_rest(declared);
  if (is(TokenKind::Less)) skip_angles();  // an effect's annotations
  if (declared.has(modifier::kTypedef)) {
    if (declared.type == nullptr) context_.fail(declared.loc, "a typedef cannot be 'auto'");
    const Type* type = with_qualifiers(declared.type, declared.modifiers);
    context_.symbols.declare_type(scope, declared.name, declared.loc, type)->attributes =
        attributes_of_alias(declared);
    return;
  }
  if (declared.type != nullptr) completed(declared.type), require_values(context_, declared);
  const bool is_member = out == nullptr && !scope->is_namespace && qualifier == nullptr;
  if (is_member && !declared.has(modifier::kStatic) && declared.type != nullptr)
    return add_field(*scope->record, declared);
  TypedExpr initial;
  {
    const auto inside = context_.symbols.enter(
        qualifier != nullptr ? context_.symbols.with_bindings(qualifier, state_.member_bindings)
                             : scope);
    const Changed own_name(state_.initialized, out != nullptr ? &declared : nullptr);
    const bool is_auto = declared.type == nullptr;
    initial = parse_initializer(declared);
    if (is_auto) require_values(context_, declared);
  }
  if (qualifier != nullptr)
    return define_static_member(context_, qualifier, declared, initial, specializes_member());
  TypedExpr value = out != nullptr ? declare_local(context_, declared, initial, *out)
                                   : declare_global(context_, declared, initial, buffer_);
  value.loc = declared.loc;
  context_.symbols.declare_value(scope, declared.name, value);
  if (buffer_ == nullptr || out != nullptr || scope == context_.globals) return;
  // DXC has every cbuffer at the top, so its members are found without their namespace too.
  if (buffer_members_ == nullptr)
    context_.symbols.import(context_.globals,
                            buffer_members_ = context_.symbols.new_scope(nullptr));
  if (context_.symbols.find_own(buffer_members_, declared.name) == nullptr)
    context_.symbols.declare_value(buffer_members_, declared.name, value);
}

void Parser::parse_declaration(const Attribute* attributes, tree::StmtList* out) {
  const Specifiers specifiers = parse_specifiers(attributes);
  if (specifiers.defines_type && accept(TokenKind::Semicolon)) return;
  do {
    Declared declared = specifiers;
    const bool is_padding = is(TokenKind::Colon) && !is_double_colon() && out == nullptr &&
                            context_.symbols.current()->record != nullptr &&
                            !declared.has(modifier::kStatic | modifier::kTypedef);
    Scope* qualifier = is_padding ? nullptr : parse_declared_name(declared);
    if (is(TokenKind::LeftParen)) {
      const auto outside =
          context_.symbols.enter(out != nullptr ? context_.globals : context_.symbols.current());
      return parse_function(declared, qualifier);
    }
    parse_variable(declared, qualifier, out);
  } while (accept(TokenKind::Comma));
  expect(TokenKind::Semicolon);
}

}  // namespace shale::hlsl
