// Attributes, modifiers and types.
#include <algorithm>
#include <iterator>
#include <string>

#include "front/hlsl/check/attributes.h"
#include "front/hlsl/check/declared_types.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

const Attribute* Parser::parse_attribute(const Attribute* others) {
  const Loc at = loc();
  std::string spelled;
  do {
    if (!is(TokenKind::Identifier)) expected("the name of an attribute");
    if (!spelled.empty()) spelled += "::";
    spelled += lower_case(exprs_.text(token().name));
    advance();
  } while (accept_double_colon());
  const std::string_view name = recognize_attribute(exprs_.reporter, spelled, at);
  // The root signature is often a macro that only the shader's Direct3D build defines.
  if (name.empty() || (name == "rootsignature" && !is_string_in_parentheses())) {
    if (is(TokenKind::LeftParen)) skip_group();
    return others;
  }
  const TypedExprVector arguments =
      is(TokenKind::LeftParen) ? parse_arguments() : TypedExprVector();
  if (is_error(arguments)) throw Abandoned{};
  return add_attribute(exprs_, name, at, arguments, others);
}

const Attribute* Parser::parse_attributes(const Attribute* others) {
  while (accept(TokenKind::LeftBracket)) {
    const bool is_double = accept(TokenKind::LeftBracket);
    do {
      others = parse_attribute(others);
    } while (is_double && accept(TokenKind::Comma));
    expect(TokenKind::RightBracket);
    if (is_double) expect(TokenKind::RightBracket);
  }
  return others;
}

// `sample` is a modifier in `sample float4 color`, and a name in `sample + 1`.
bool Parser::is_contextual_modifier() {
  if (!token(1).is(TokenKind::Identifier)) return false;
  const Symbol* symbol = symbols_.find(token().name);
  return symbol == nullptr || symbol->is != Symbol::Is::Type;
}

Order Parser::default_matrix_order() const {
  const auto after =
      std::ranges::lower_bound(matrix_orders_, here_.at, {}, &std::pair<u32, Order>::first);
  return after == matrix_orders_.begin() ? Order::Default : std::prev(after)->second;
}

// A cheap test with no backtracking. It also gives true for the qualified name of a value.
bool Parser::may_start_type() {
  if (!is_name()) {
    const Word first = word();
    return first == Word::Modifier || first == Word::Struct || first == Word::Enum ||
           first == Word::Interface || first == Word::Typename || first == Word::Auto ||
           first == Word::Decltype || is_double_colon();
  }
  if (is_modifier() || is_double_colon(1)) return true;
  const Symbol* symbol = symbols_.find(token().name);
  return symbol != nullptr &&
         (symbol->is == Symbol::Is::Type || symbol->is == Symbol::Is::Namespace ||
          symbol->is == Symbol::Is::Template || symbol->is == Symbol::Is::Generic);
}

// Tells a declaration from an expression, which may also start with a type: `float(x) + 1`.
bool Parser::starts_declaration() {
  if (is_name() && is_name(1)) return true;
  if (!may_start_type()) return false;
  if (!starts_name()) return true;
  if (is_modifier()) return true;
  const ScopedValue rewind(here_, here_);
  return parse_name().type != nullptr && !is(TokenKind::LeftParen);
}

const Type* Parser::parse_named_type(Specifiers& specifiers) {
  if (word() == Word::Struct || word() == Word::Interface) return parse_struct(specifiers);
  if (word() == Word::Enum) return parse_enum(specifiers);
  accept(Word::Typename);
  if (specifiers.has(modifier::kUnsigned) && !may_start_type()) return exprs_.types.uint;
  if (!starts_name()) expected("a type");
  const Named named = parse_known_name();
  if (named.type == nullptr || named.type->is(Kind::Template))
    exprs_.fail(named.loc, "'{}' is not a type", exprs_.text(named.name));
  if (named.attributes != nullptr) inherit_from_alias(exprs_.arena, named.attributes, specifiers);
  specifiers.modifiers |= named.qualifiers;
  return named.type;
}

Parser::Specifiers Parser::parse_specifiers(const Attribute* attributes) {
  Specifiers specifiers;
  specifiers.attributes = attributes;
  do {
    specifiers.attributes = parse_attributes(specifiers.attributes);
    specifiers.modifiers |= parse_modifiers();
  } while (is(TokenKind::LeftBracket));
  specifiers.loc = loc();
  u32 written = specifiers.modifiers;  // excludes the modifiers inherited from the type's name
  if (!accept(Word::Auto)) specifiers.type = parse_named_type(specifiers);
  written |= parse_modifiers();
  specifiers.modifiers |= written;
  if (specifiers.type != nullptr)
    specifiers.type =
        with_modifiers(exprs_, specifiers.type, written, default_matrix_order(), specifiers.loc);
  return specifiers;
}

const Type* Parser::parse_dimensions(const Type* element) {
  if (!is(TokenKind::LeftBracket) || token(1).is(TokenKind::LeftBracket)) return element;
  const auto nested = nest();
  const Loc at = loc();
  advance();
  Types& types = exprs_.types;
  const Type* length = types.constant(types.integer, 0);
  if (!is(TokenKind::RightBracket)) {
    const auto in_brackets = leave_template_arguments();
    length = state_.in_pattern ? parse_template_argument()
                               : types.constant(types.integer,
                                                exprs_.unsigned_value(required(parse_conditional()),
                                                                      "the size of an array"));
    if (length->is(Kind::Constant) && length->number == 0)
      exprs_.fail(at, "an array cannot be empty");
  }
  expect(TokenKind::RightBracket);
  element = parse_dimensions(element);
  if (element == nullptr) exprs_.fail(at, "an array cannot be 'auto'");
  if (!length->is_dependent()) templates_.completed(element);
  return array_of(exprs_, element, length, at);
}

const Type* Parser::parse_qualified_type(const Attribute** attributes) {
  const Specifiers specifiers = parse_specifiers(attributes != nullptr ? *attributes : nullptr);
  if (specifiers.type == nullptr)
    exprs_.fail(specifiers.loc, "'auto' is only for a variable with an initializer");
  if (attributes != nullptr) *attributes = attributes_of_alias(exprs_.arena, specifiers);
  if (specifiers.has(modifier::kReference) && is(TokenKind::LeftBracket))
    exprs_.fail(loc(), "an array cannot hold references");
  return with_qualifiers(exprs_.types, parse_dimensions(specifiers.type), specifiers.modifiers);
}

const Type* Parser::try_type(bool (*ends)(TokenKind)) {
  if (!may_start_type()) return nullptr;
  const Position start = here_;
  if (starts_name() && !is_modifier()) {
    const Named named = parse_name();
    if (named.type != nullptr && ends(here_.kind)) {
      const Type* type = with_modifiers(exprs_, named.type, 0, default_matrix_order(), named.loc);
      return with_qualifiers(exprs_.types, type, named.qualifiers);
    }
    const bool is_type = named.type != nullptr && !is(TokenKind::LeftParen);
    here_ = start;
    if (!is_type) return nullptr;
  }
  const Type* type = parse_qualified_type();
  if (ends(here_.kind)) return type;
  here_ = start;
  return nullptr;
}

}  // namespace shale::hlsl
