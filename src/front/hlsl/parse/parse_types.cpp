// Attributes, modifiers, names and types.
#include <algorithm>
#include <bit>

#include "front/hlsl/check/overloads.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

constexpr std::string_view kAttributes[] = {"branch",
                                            "domain",
                                            "earlydepthstencil",
                                            "flatten",
                                            "instance",
                                            "loop",
                                            "maxvertexcount",
                                            "noinline",
                                            "numthreads",
                                            "outputcontrolpoints",
                                            "outputtopology",
                                            "partitioning",
                                            "patchconstantfunc",
                                            "shader",
                                            "unroll",
                                            "wavesize",
                                            "waveopsincludehelperlanes",
                                            "vk::aliased_pointer",
                                            "vk::binding",
                                            "vk::builtin",
                                            "vk::combinedimagesampler",
                                            "vk::constant_id",
                                            "vk::counter_binding",
                                            "vk::depth_unchanged",
                                            "vk::early_and_late_tests",
                                            "vk::ext_builtin_input",
                                            "vk::ext_builtin_output",
                                            "vk::ext_capability",
                                            "vk::ext_decorate",
                                            "vk::ext_decorate_id",
                                            "vk::ext_decorate_string",
                                            "vk::ext_extension",
                                            "vk::ext_instruction",
                                            "vk::ext_literal",
                                            "vk::ext_reference",
                                            "vk::ext_storage_class",
                                            "vk::ext_type_def",
                                            "vk::image_format",
                                            "vk::index",
                                            "vk::input_attachment_index",
                                            "vk::location",
                                            "vk::offset",
                                            "vk::post_depth_coverage",
                                            "vk::push_constant",
                                            "vk::shader_record_ext",
                                            "vk::shader_record_nv",
                                            "vk::spvexecutionmode",
                                            "vk::stencil_ref_greater_equal_back",
                                            "vk::stencil_ref_greater_equal_front",
                                            "vk::stencil_ref_less_equal_back",
                                            "vk::stencil_ref_less_equal_front",
                                            "vk::stencil_ref_unchanged_back",
                                            "vk::stencil_ref_unchanged_front"};

// They mean nothing in SPIR-V.
constexpr std::string_view kIgnoredAttributes[] = {
    "allow_uav_condition", "call",          "clipplanes", "fastopt",
    "forcecase",           "maxtessfactor", "raypayload", "rootsignature",
    "nodiscard",           "maybe_unused",  "fallthrough"};

// Among the attributes of an alias, it stands for the modifier.
constexpr std::string_view kCoherentAlias = "globallycoherent";

// Copies of `added`, in front of `others`.
const Attribute* joined(Context& context, const Attribute* added, const Attribute* others) {
  for (; added != nullptr; added = added->next) {
    auto* copy = context.arena.make<Attribute>();
    *copy = *added;
    copy->next = std::exchange(others, copy);
  }
  return others;
}

}  // namespace

const Attribute* Parser::parse_attribute(const Attribute* others) {
  const Loc at = loc();
  std::string name;
  do {
    if (!is(TokenKind::Identifier)) expected("the name of an attribute");
    name += (name.empty() ? "" : "::") + lower_case(context_.text(token().name));
    advance();
  } while (accept_double_colon());
  const auto* known = std::ranges::find(kAttributes, name);
  if (known == std::end(kAttributes)) {
    if (std::ranges::count(kIgnoredAttributes, name) == 0) {
      SpellingSuggestion suggestion(name);
      for (const std::string_view other : kAttributes) suggestion.offer(other);
      context_.warn(
          "unknown-attributes", at,
          formatted("the attribute '{}' is unknown, and is ignored{}", name, suggestion.hint()));
    }
    if (is(TokenKind::LeftParen)) skip_group();
    return others;
  }
  auto* attribute = context_.arena.make<Attribute>();
  *attribute = {*known, at, {}, others};
  if (is(TokenKind::LeftParen))
    attribute->arguments = context_.arena.copy<TypedExpr>(parse_arguments());
  if (name == "numthreads" && attribute->arguments.size() != 3)
    context_.fail(at, "'numthreads' takes three numbers");
  return attribute;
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

bool Parser::is_contextual_modifier() {
  if (!token(1).is(TokenKind::Identifier)) return false;
  const Symbol* symbol = context_.symbols.find(token().name);
  return symbol == nullptr || symbol->is != Symbol::Is::Type;
}

bool Parser::may_start_type() {
  if (!is_name()) {
    const Word first = word();
    return first == Word::Modifier || first == Word::Struct || first == Word::Enum ||
           first == Word::Interface || first == Word::Typename || first == Word::Auto ||
           first == Word::Decltype || is_double_colon();
  }
  if (is_modifier() || is_double_colon(1)) return true;
  const Symbol* symbol = context_.symbols.find(token().name);
  return symbol != nullptr &&
         (symbol->is == Symbol::Is::Type || symbol->is == Symbol::Is::Namespace ||
          symbol->is == Symbol::Is::Template || symbol->is == Symbol::Is::Generic);
}

bool Parser::starts_declaration() {
  if (is_name() && is_name(1)) return true;
  if (!may_start_type()) return false;
  if (!starts_name()) return true;
  if (is_modifier()) return true;
  const Changed rewind(here_, here_);
  return parse_name().type != nullptr && !is(TokenKind::LeftParen);
}

const Type* Parser::parse_named_type(Specifiers& specifiers) {
  if (word() == Word::Struct || word() == Word::Interface) return parse_struct(specifiers);
  if (word() == Word::Enum) return parse_enum(specifiers);
  accept(Word::Typename);
  if (specifiers.has(modifier::kUnsigned) && !may_start_type()) return context_.types.uint;
  if (!starts_name()) expected("a type");
  const Named named = parse_name();
  if (named.symbol == nullptr) undeclared(named);
  if (named.type == nullptr || named.type->is(Kind::Template))
    context_.fail(named.loc, "'{}' is not a type", context_.text(named.name));
  specifiers.attributes = joined(context_, named.attributes, specifiers.attributes);
  if (named.attributes != nullptr && specifiers.attribute(kCoherentAlias) != nullptr)
    specifiers.modifiers |= modifier::kCoherent;
  specifiers.modifiers |= named.qualifiers;
  return named.type;
}

const Attribute* Parser::attributes_of_alias(const Declared& declared) {
  const Attribute coherent{kCoherentAlias, declared.loc, {}, nullptr};
  return joined(context_, declared.has(modifier::kCoherent) ? &coherent : nullptr,
                declared.attributes);
}

const Type* Parser::with_qualifiers(const Type* type, u32 modifiers) {
  if ((modifiers & modifier::kConst) != 0) type = context_.types.with_const(type);
  return (modifiers & modifier::kReference) != 0 ? context_.types.reference_to(type) : type;
}

const Type* Parser::with_modifiers(const Type* type, u32 modifiers, Loc at) {
  using namespace modifier;
  const Type* leaf = type->without_arrays();
  if (type->is_dependent()) return type;
  if ((modifiers & kUnsigned) != 0) {
    const Base base = type->base;
    if (!type->is_numeric() || !is_integer(base) || base == Base::Min12Int ||
        base == Base::NativeMin12Int)
      context_.fail(at, "'{}' cannot be unsigned", name_of(type));
    if (is_signed(scalar_of(base)))
      type = context_.types.with_base(type, static_cast<Base>(raw(base) + 1));
  }
  if ((modifiers & kNormalized) != 0 && !(leaf->is_numeric() && is_float(leaf->base)))
    context_.fail(at, "unorm and snorm are for floats, not for '{}'", name_of(type));
  const u32 order = modifiers & (kRowMajor | kColumnMajor);
  if (order == 0)
    return leaf->is(Kind::Matrix) && leaf->order == Order::Default
               ? context_.types.with_order(type, order_here())
               : type;
  if (!std::has_single_bit(order))
    context_.fail(at, "a matrix cannot be both row_major and column_major");
  if (!leaf->is(Kind::Matrix))
    context_.fail(at, "row_major and column_major are for matrices, not for '{}'", name_of(type));
  return context_.types.with_order(type, order == kRowMajor ? Order::RowMajor : Order::ColumnMajor);
}

Parser::Specifiers Parser::parse_specifiers(const Attribute* attributes) {
  Specifiers specifiers;
  specifiers.attributes = attributes;
  do {
    specifiers.attributes = parse_attributes(specifiers.attributes);
    specifiers.modifiers |= parse_modifiers();
  } while (is(TokenKind::LeftBracket));
  specifiers.loc = loc();
  if (!accept(Word::Auto)) specifiers.type = parse_named_type(specifiers);
  specifiers.modifiers |= parse_modifiers();
  if (specifiers.type != nullptr)
    specifiers.type = with_modifiers(specifiers.type, specifiers.modifiers, specifiers.loc);
  return specifiers;
}

const Type* Parser::parse_dimensions(const Type* element) {
  if (!is(TokenKind::LeftBracket) || token(1).is(TokenKind::LeftBracket)) return element;
  const Nested nested(*this);
  const Loc at = loc();
  advance();
  const Type* length = context_.types.constant(context_.types.integer, 0);
  if (!is(TokenKind::RightBracket)) {
    const Changed plain(state_.in_template_arguments, false);
    length = state_.in_pattern
                 ? parse_template_argument()
                 : context_.types.constant(
                       context_.types.integer,
                       context_.unsigned_value(parse_conditional(), "the size of an array"));
    if (length->is(Kind::Constant) && length->number == 0)
      context_.fail(at, "an array cannot be empty");
  }
  expect(TokenKind::RightBracket);
  element = parse_dimensions(element);
  if (element == nullptr) context_.fail(at, "an array cannot be 'auto'");
  if (element->is_dependent() || length->is_dependent())
    return pattern_of(context_, nullptr, nullptr, {element, length});
  if (completed(element)->is(Kind::Void) || element->is(Kind::String) || element->is_unsized() ||
      (element->is(Kind::Struct) && !element->record->is_complete))
    context_.fail(at, "an array cannot hold '{}', which has no size", name_of(element));
  if (context_.module.types[element->ir].depth >= limits::kTypeDepth)
    context_.fail(at, "a type may be {} deep", limits::kTypeDepth);
  return context_.types.array(element, length->length());
}

const Type* Parser::parse_qualified_type(const Attribute** attributes) {
  const Specifiers specifiers = parse_specifiers(attributes != nullptr ? *attributes : nullptr);
  if (specifiers.type == nullptr)
    context_.fail(specifiers.loc, "'auto' is only for a variable with an initializer");
  if (attributes != nullptr) *attributes = attributes_of_alias(specifiers);
  if (specifiers.has(modifier::kReference) && is(TokenKind::LeftBracket))
    context_.fail(loc(), "an array cannot hold references");
  return with_qualifiers(parse_dimensions(specifiers.type), specifiers.modifiers);
}

const Type* Parser::try_type(bool (*ends)(TokenKind)) {
  if (!may_start_type()) return nullptr;
  const Position start = here_;
  if (starts_name() && !is_modifier()) {
    const Named named = parse_name();
    if (named.type != nullptr && ends(here_.kind)) {
      const Type* type = with_modifiers(named.type, 0, named.loc);
      return with_qualifiers(type, named.qualifiers);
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
