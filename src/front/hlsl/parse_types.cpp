// Attributes, modifiers, names and types.
#include <algorithm>
#include <bit>

#include "front/hlsl/overloads.h"
#include "front/hlsl/parser.h"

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

bool any_is_dependent(TypeList types) { return std::ranges::any_of(types, &Type::is_dependent); }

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
    if (name == "vk::ext_type_def")
      context_.fail(at, "vk::ext_type_def is not supported; use vk::SpirvType");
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
  if (is(TokenKind::LeftParen)) attribute->arguments = context_.arena.copy<Term>(parse_arguments());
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
  const Symbol* symbol = context_.find(token().name);
  return symbol == nullptr || symbol->is != Symbol::Is::Type;
}

Name Parser::parse_operator_name() {
  const Loc at = loc();
  advance();
  if (here_.kind < TokenKind::LeftParen) context_.fail(at, "HLSL has no conversion operators");
  const TokenKind kind = here_.kind;
  std::string name = "operator" + std::string(punctuator(kind));
  advance();
  if (kind == TokenKind::LeftParen || kind == TokenKind::LeftBracket) {
    const TokenKind closing =
        kind == TokenKind::LeftParen ? TokenKind::RightParen : TokenKind::RightBracket;
    expect(closing);
    name += punctuator(closing);
  }
  if (context_.options.version < 2021)
    context_.fail(at, "operators can be overloaded only since HLSL 2021");
  if ((kind >= TokenKind::PlusAssign && kind <= TokenKind::Assign) || kind == TokenKind::PlusPlus ||
      kind == TokenKind::MinusMinus)
    context_.fail(at, "HLSL does not let '{}' be overloaded", punctuator(kind));
  return context_.names.intern_copy(name);
}

// Takes the arguments of a template.
const Type* Parser::type_of_symbol(const Named& named) {
  const Symbol& symbol = *named.symbol;
  Template* generic = symbol.is == Symbol::Is::Template ? symbol.generic : nullptr;
  if (symbol.is == Symbol::Is::Type) {
    const Record* record = symbol.type->record;
    if (record == nullptr || record->generic == nullptr || record->generic->name != named.name ||
        !is(TokenKind::Less))
      return symbol.type;
    generic = record->generic;
  }
  const bool makes_type = generic != nullptr && (generic->form == Template::Form::Struct ||
                                                 generic->form == Template::Form::Alias);
  if (!makes_type && symbol.is != Symbol::Is::Generic) return nullptr;
  if (makes_type && !is(TokenKind::Less))
    expected(formatted("the arguments of the template '{}'", context_.text(named.name)));
  const TypeVector arguments = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  const bool is_alias = makes_type && generic->form == Template::Form::Alias;
  if (!is_alias && any_is_dependent(arguments))
    return pattern_of(context_, makes_type ? nullptr : symbol.object, generic, arguments);
  return makes_type ? instantiate(*generic, arguments, named.loc)->type
                    : object_type(context_, *symbol.object, arguments, named.loc);
}

Parser::Named Parser::parse_name() {
  Named named;
  if (accept_double_colon()) named.qualifier = context_.globals;
  while (true) {
    if (named.qualifier != nullptr) accept(Word::Template);
    named.loc = loc();
    named.name = word() == Word::Operator ? parse_operator_name() : expect_name();
    named.symbol = named.qualifier != nullptr ? context_.find_in(named.qualifier, named.name)
                                              : context_.find(named.name);
    if (named.symbol == nullptr && named.qualifier == context_.globals)
      named.symbol = context_.find_in(context_.built_ins, named.name);
    named.type = named.symbol != nullptr ? type_of_symbol(named) : nullptr;
    if (!is_double_colon()) return named;
    if (named.symbol == nullptr) undeclared(named);
    named.qualifier = named.symbol->is == Symbol::Is::Namespace ? named.symbol->scope
                      : named.type != nullptr && named.type->record != nullptr
                          ? named.type->record->scope
                          : nullptr;
    if (named.qualifier == nullptr)
      context_.fail(named.loc, "'{}' is not a namespace, a struct or an enum",
                    context_.text(named.name));
    accept_double_colon();
  }
}

bool Parser::may_start_type() {
  if (!is_name()) {
    const Word first = word();
    return first == Word::Modifier || first == Word::Struct || first == Word::Enum ||
           first == Word::Interface || first == Word::Typename || first == Word::Auto ||
           is_double_colon();
  }
  if (is_modifier()) return true;
  const Symbol* symbol = context_.find(token().name);
  return symbol != nullptr &&
         (symbol->is == Symbol::Is::Type || symbol->is == Symbol::Is::Namespace ||
          symbol->is == Symbol::Is::Template || symbol->is == Symbol::Is::Generic);
}

bool Parser::starts_declaration() {
  if (is_name() && is_name(1)) return true;
  if (!may_start_type()) return false;
  if (!is_name() && !is_double_colon()) return true;
  if (is_modifier()) return true;
  const Changed rewind(here_, here_);
  return parse_name().type != nullptr && !is(TokenKind::LeftParen);
}

const Type* Parser::parse_named_type(Specifiers& specifiers) {
  if (word() == Word::Struct || word() == Word::Interface) return parse_struct(specifiers);
  if (word() == Word::Enum) return parse_enum(specifiers);
  accept(Word::Typename);
  if (specifiers.has(modifier::kUnsigned) && !may_start_type()) return context_.types.uint;
  if (!is_name() && !is_double_colon()) expected("a type");
  const Named named = parse_name();
  if (named.symbol == nullptr) undeclared(named);
  if (named.type == nullptr)
    context_.fail(named.loc, "'{}' is not a type", context_.text(named.name));
  for (const Attribute* given = named.symbol->attributes; given != nullptr; given = given->next) {
    auto* copy = context_.arena.make<Attribute>();
    *copy = *given;
    copy->next = std::exchange(specifiers.attributes, copy);
  }
  return named.type;
}

const Type* Parser::with_modifiers(const Type* type, u32 modifiers, Loc at) {
  using namespace modifier;
  const Type* leaf = type->without_arrays();
  if (type->is_dependent()) return type;
  if ((modifiers & kUnsigned) != 0) {
    const Base base = type->base;
    if (!type->is_numeric() || !is_integer(base) || base == Base::Min12Int)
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
  if (element->is(Kind::Void) || element->is(Kind::String) || element->is_unsized() ||
      (element->is(Kind::Struct) && !element->record->is_complete))
    context_.fail(at, "an array cannot hold '{}', which has no size", name_of(element));
  if (context_.module.types[element->ir].depth >= limits::kTypeDepth)
    context_.fail(at, "a type may be {} deep", limits::kTypeDepth);
  return context_.types.array(element, length->length());
}

const Type* Parser::parse_type() {
  const Specifiers specifiers = parse_specifiers(nullptr);
  if (specifiers.type == nullptr)
    context_.fail(specifiers.loc, "'auto' is only for a variable with an initializer");
  return parse_dimensions(specifiers.type);
}

const Type* Parser::try_type(bool (*ends)(TokenKind)) {
  if (!may_start_type()) return nullptr;
  const Position start = here_;
  if ((is_name() && !is_modifier()) || is_double_colon()) {
    const bool is_type = parse_name().type != nullptr && !is(TokenKind::LeftParen);
    here_ = start;
    if (!is_type) return nullptr;
  }
  const Type* type = parse_type();
  if (ends(here_.kind)) return type;
  here_ = start;
  return nullptr;
}

}  // namespace shale::hlsl
