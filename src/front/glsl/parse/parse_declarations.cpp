#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/parameterized_types.h"
#include "front/glsl/interface/stage_layout.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

namespace {

// Vulkan has no rectangle textures, so OpenGL's become 2D ones.
TypeId for_target(Context& context, TypeId id) {
  const bool is_combined = context.types[id].is(TypeKind::SampledImage);
  const Type image = context.types[is_combined ? context.types[id].element : id];
  if (!image.is(TypeKind::Image) || image.image().dim != spv::Dim::Rect ||
      context.options.target != Target::Vulkan || !context.language.is(realm::kOpenGl))
    return id;
  ir::ImageShape shape = image.image();
  shape.dim = spv::Dim::Dim2D;
  shape.was_rectangle = true;
  id = context.types.image(context.types[image.element].scalar, shape);
  return is_combined ? context.types.sampled_image(id) : id;
}

}  // namespace

bool Parser::at_type() {
  const Keyword found = keyword();
  if (found != Keyword::None || !at(Identifier)) return starts_type(found);
  const Symbol* symbol = context_.scopes.find(token_->name);
  return symbol != nullptr ? symbol->kind == Symbol::Kind::Type
                           : context_.text(token_->name).starts_with("gl_") &&
                                 declare_built_in_type(context_, context_.text(token_->name));
}

// A type starts a declaration unless, after any sizes or parameters, it is called.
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

void Parser::parse_declaration(StmtList& out) {
  context_.last_forgiven = {};
  if (keyword() == Keyword::SpirvExecutionMode) return parse_raw_execution_mode();
  if (keyword() == Keyword::Precision) {
    advance();
    if (keyword() != Keyword::PrecisionQualifier) expected("'highp', 'mediump' or 'lowp'");
    const auto precision = static_cast<Precision>(take_keyword().value);
    const Loc loc = token_->loc;
    set_default_precision(context_, parse_type(), precision, loc);
    return expect(Semicolon);
  }
  Attributes attributes;
  parse_attributes(attributes);
  const Token* start = token_;
  const Qualifiers qualifiers = parse_qualifiers();
  const bool names_block = at(Identifier) && keyword() == Keyword::None &&
                           (peek().is(LeftBrace) || qualifiers.layout->has(Key::BufferReference));
  if (token_ != start && (names_block || (!at_type() && !peek().is(Identifier)) || at(Semicolon)))
    return parse_after_qualifiers(qualifiers);

  const TypeId base = parse_type();
  if (accept(Semicolon)) return declare_nothing(context_, qualifiers, base);
  // The grammar lets the first declarator be empty, as in `int, a;`.
  for (bool first = !at(Comma); first || accept(Comma); first = false) {
    const Token& name = expect_identifier("a name");
    if (first && at(LeftParen))
      return parse_function(qualifiers, {name.name, name.loc, base}, attributes);
    const TypeId type = parse_array_suffix(base);
    try {
      declare_variable(context_, qualifiers, {name.name, name.loc, type},
                       accept(Assign) ? parse_initializer(type) : nullptr, out);
    } catch (const SyntaxError&) {
      context_.declare(name.name, name.loc, Symbol::Kind::Invalid);
      throw;
    }
  }
  expect(Semicolon);
}

// Qualifiers with no type: a block, a default, or more qualifiers for existing variables.
void Parser::parse_after_qualifiers(const Qualifiers& qualifiers) {
  const bool adds_to_variables =
      at(Identifier) && !peek().is(LeftBrace) && !qualifiers.layout->has(Key::BufferReference);
  if (!adds_to_variables && !context_.scopes.at_global_scope())
    context_.diagnostics.fatal(qualifiers.loc, "this must be declared at global scope");
  if (adds_to_variables) {
    do {
      const Token& name = expect_identifier("a type");
      add_qualifiers(context_, qualifiers, name.name, name.loc);
    } while (accept(Comma));
  } else if (at(Semicolon)) {
    declare_stage_layout(context_, qualifiers);
  } else if (peek().is(Semicolon)) {
    const Token& name = expect_identifier("a type");
    declare_reference(context_, name.name, name.loc);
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
  declare_block(context_, block);
}

void Parser::parse_function(const Qualifiers& qualifiers, Declarator declarator,
                            Attributes attributes) {
  SmallVector<tree::Variable*> parameters;
  SmallVector<Name> names;
  expect(LeftParen);
  if (const Word first = word(*token_); first.keyword == Keyword::Type &&
                                        TypeId{first.value} == TypeId::Void &&
                                        peek().is(RightParen))
    advance();
  for (bool more = !at(RightParen); more; more = accept(Comma)) {
    const Qualifiers own = parse_qualifiers();
    if (own.is_old_style || (keyword() == Keyword::Struct && context_.language.is_opengl()))
      context_.fail(own.loc, "a parameter cannot be an attribute or a varying, or define a struct");
    Declarator parameter{Name::None, token_->loc, parse_type()};
    if (at(Identifier)) {
      parameter.loc = token_->loc;
      parameter.name = expect_identifier("a name").name;
      parameter.type = parse_array_suffix(parameter.type);
    }
    parameters.push_back(make_parameter(context_, own, parameter));
    names.push_back(parameter.name);
  }
  expect(RightParen);
  parse_attributes(attributes);
  if (at(LeftBrace) && !context_.scopes.at_global_scope())
    context_.diagnostics.fatal(declarator.loc,
                               "a function cannot be defined inside another; is a '}}' missing?");
  Function* function =
      declare_function(context_, qualifiers, declarator, parameters, at(LeftBrace));
  if (attributes.function != 0) function->control = attributes.function;
  at(LeftBrace) ? parse_function_body(*function, names) : expect(Semicolon);
  has_read_function_ = true;
}

void Parser::parse_function_body(Function& function, std::span<const Name> parameter_names) {
  const Scope scope(context_);
  for (u32 i = 0; i < parameter_names.size(); ++i) {
    auto* parameter = static_cast<Variable*>(function.parameters[i]);
    if (parameter_names[i] == Name::None) continue;
    check_user_name(context_, parameter_names[i], parameter->loc);
    context_.declare(parameter_names[i], parameter->loc, Symbol::Kind::Variable)->variable =
        parameter;
  }
  const u32 errors = context_.diagnostics.error_count();
  context_.function = &function;
  context_.has_returned = false;
  function.body = parse_body(context_.language.version.number == 100);
  context_.function = nullptr;
  if (!context_.has_returned && function.result != TypeId::Void &&
      context_.diagnostics.error_count() == errors) {
    const std::string fault = formatted("'{}' never returns a value", function.name);
    context_.forgives()
        ? context_.diagnostics.portability(function.loc, fault, "return one, or make it void")
        : context_.diagnostics.error(function.loc, "{}", fault);
  }
}

std::span<Field> Parser::parse_fields() {
  const Nested nested(*this);
  SmallVector<Field> fields;
  expect(LeftBrace);
  while (!accept(RightBrace)) {
    Qualifiers qualifiers = parse_qualifiers();
    if (keyword() == Keyword::Struct && context_.language.version.number != 110)
      context_.fail(token_->loc, "a struct cannot be defined inside a struct or block");
    const TypeId base =
        at(LeftBrace) && qualifiers.storage != Storage::None
            ? declare_nameless_block(context_, std::exchange(qualifiers, {}), parse_fields())
            : parse_type();
    do {
      const Token& name = expect_identifier("the name of a member");
      fields.push_back(
          {name.name, name.loc, parse_array_suffix(base), qualifiers, nullptr, {}, false});
    } while (accept(Comma));
    expect(Semicolon);
  }
  return context_.arena.copy<Field>(fields);
}

TypeId Parser::parse_type() {
  const TypeId element = parse_element_type();
  if (at(LeftBracket)) context_.require(kArrayValues, token_->loc, "a size after a type");
  return parse_array_suffix(element);
}

TypeId Parser::parse_element_type() {
  switch (keyword()) {
    case Keyword::Type: {
      const TypeId written{take_keyword().value};
      if (written < TypeId::FirstInterned) return written;
      const TypeId type = for_target(context_, written);
      const bool combines = context_.options.combine_samplers &&
                            context_.types[type].is(TypeKind::Image) &&
                            !context_.types[type].image().storage;
      return combines ? context_.types.sampled_image(type) : type;
    }
    case Keyword::Struct: return parse_struct();
    case Keyword::Parameterized: return parse_parameterized_type();
    case Keyword::SpirvType: return parse_raw_type();
    default: break;
  }
  const bool is_known = at_type();
  const Token& name = expect_identifier("a type");
  if (is_known) return context_.scopes.find(name.name)->type;
  const std::string_view text = context_.text(name.name);
  if (const Availability* feature = context_.scopes[name.name].word.availability) {
    context_.require(*feature, name.loc, text);
    if (!starts_type(context_.scopes[name.name].word.keyword) || !at(Identifier))
      throw SyntaxError{};
    return TypeId::None;
  }
  SpellingSuggestion suggestion(text);
  for (const char* common : {"float", "int", "uint", "bool", "void", "vec2", "vec3", "vec4", "mat3",
                             "mat4", "sampler2D", "uniform"})
    suggestion.offer(common);
  for (u32 i = 0; i < context_.names.size(); ++i) {
    const Symbol* symbol = context_.scopes.find(Name{i});
    if (symbol != nullptr && symbol->kind == Symbol::Kind::Type)
      suggestion.offer(context_.text(Name{i}));
  }
  return context_.fail(name.loc, "'{}' is not a type{}", text, suggestion.hint())->type;
}

TypeId Parser::parse_struct() {
  Loc loc = advance().loc;
  Name name = Name::None;
  if (!at(LeftBrace)) {
    loc = token_->loc;
    name = expect_identifier("the name of a struct").name;
  }
  return declare_struct(context_, name, loc, parse_fields());
}

TypeId Parser::parse_parameterized_type() {
  const Nested nested(*this);
  const Loc loc = token_->loc;
  const auto kind = static_cast<Parameterized>(take_keyword().value);
  const bool has_component = kind < Parameterized::TensorLayout;
  expect(Less);
  const TypeId component = has_component ? parse_type() : TypeId::Void;
  ExprVector parameters;
  while ((!has_component && parameters.empty()) || accept(Comma))
    parameters.push_back(parse_binary(pp::binary_precedence(ShiftLeft)));
  expect(Greater);
  return parameterized_type(context_, kind, component, parameters, loc);
}

TypeId Parser::parse_dimensions(TypeId element) {
  const Loc loc = token_->loc;
  ArraySizes sizes;
  parse_array_sizes(sizes);
  return with_sizes(context_, element, sizes, loc);
}

void Parser::parse_array_sizes(ArraySizes& sizes) {
  const Nested nested(*this);
  while (accept(LeftBracket)) {
    ir::Value size;
    if (!at(RightBracket)) {
      const Expr* expr = parse_conditional();
      const bool is_specialized = expr->is(ExprKind::Constant) && !context_.is_constant(expr) &&
                                  (expr->type == ir::kInt || expr->type == ir::kUint);
      const i64 length =
          is_specialized ? 1 : context_.integer_value(expr, "the size of an array").value_or(1);
      if (length <= 0 || length > INT32_MAX)
        context_.fail(expr->loc, "the size of an array must be between 1 and {}, and this is {}",
                      INT32_MAX, length);
      size = is_specialized
                 ? expr->value
                 : context_.module.uint32(static_cast<u32>(std::clamp<i64>(length, 1, INT32_MAX)));
    }
    expect(RightBracket);
    sizes.push_back(size);
  }
}

}  // namespace shale::glsl
