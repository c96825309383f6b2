// The outermost declarations, and recovery from faults.
#include "front/hlsl/parse/parser.h"

#include <algorithm>

namespace shale::hlsl {

void Parser::check_depth(u32 added) {
  if (depth_ + added > limits::kSyntaxDepth)
    context_.diagnostics.fatal(loc(), "code and templates are nested too deeply here");
  allow_depth(depth_);
}

Parser::Replay::Replay(Parser& parser, u32 at, Scope* scope)
    : nested_(parser, limits::kSyntaxDepth / limits::kTemplateDepth),
      position_(parser.here_, parser.position_of(at)),
      state_(parser.state_, {}),
      scope_(parser.context_.symbols.enter(scope)),
      function_(parser.context_.function, nullptr) {}

Parser::Parser(Context& context, const pp::Output& source) : Cursor(context, source) {
  for (const auto& [position, line] : source.directives) {
    if (line.size() < 4 || spelling(line[1], context.names) != "pack_matrix") continue;
    const std::string_view order = spelling(line[3], context.names);
    if (order == "row_major" || order == "column_major") {
      orders_.emplace_back(position, order == "row_major" ? Order::RowMajor : Order::ColumnMajor);
    } else {
      context.warn("ignored-pragmas", line[3].loc, "pack_matrix takes row_major or column_major");
    }
  }
}

Order Parser::order_here() const {
  const auto after = std::ranges::lower_bound(orders_, here_.at, {}, &std::pair<u32, Order>::first);
  return after == orders_.begin() ? Order::Default : (after - 1)->second;
}

void Parser::recover(u32 start) {
  const u32 failed_at = here_.at;
  seek(start);
  do {
    skip_construct();
  } while (here_.at < failed_at && !is(TokenKind::RightBrace) && !is(TokenKind::End));
  if (here_.at == start) advance();
  for (u32 at = start; at <= here_.at; ++at) {
    if (tokens_[at].is(TokenKind::Identifier)) lost_names_[raw(tokens_[at].name)] = true;
  }
}

void Parser::undeclared(const Named& named) {
  if (lost_names_.find(raw(named.name)) != nullptr) throw Abandoned{};
  const std::string_view text = context_.text(named.name);
  for (const char* narrow : {"float16_t", "int16_t", "uint16_t"}) {
    if (text.starts_with(narrow) && !context_.options.native_16bit)
      context_.fail(named.loc, "'{}' needs -enable-16bit-types", text);
  }
  constexpr std::string_view kSubobjects[] = {
      "GlobalRootSignature",           "LocalRootSignature",     "StateObjectConfig",
      "SubobjectToExportsAssociation", "RaytracingShaderConfig", "RaytracingPipelineConfig",
      "RaytracingPipelineConfig1",     "TriangleHitGroup",       "ProceduralPrimitiveHitGroup"};
  if (std::ranges::count(kSubobjects, text) != 0 || text.starts_with("FeedbackTexture") ||
      text.ends_with("NodeInputRecord") || text.ends_with("NodeOutput"))
    context_.fail(named.loc, "'{}' is not supported", text);
  context_.fail(named.loc, "'{}' is not declared{}", text,
                context_.symbols.suggest(named.name, named.qualifier).hint());
}

void Parser::parse_shader() {
  while (!is(TokenKind::End)) with_recovery([&] { parse_outer_declaration(); });
}

void Parser::parse_until_closing_brace() {
  const Nested nested(*this);
  expect(TokenKind::LeftBrace);
  while (!is(TokenKind::RightBrace) && !is(TokenKind::End))
    with_recovery([&] { parse_outer_declaration(); });
  expect(TokenKind::RightBrace);
}

void Parser::parse_outer_declaration() {
  if (accept(TokenKind::Semicolon)) return;
  const Attribute* attributes = parse_attributes();
  switch (word()) {
    case Word::Namespace: return parse_namespace();
    case Word::Using: return parse_using();
    case Word::StaticAssert: return parse_static_assert();
    case Word::Template: return parse_template(attributes);
    case Word::Cbuffer:
    case Word::Tbuffer: return parse_buffer(attributes);
    case Word::Technique:
      context_.warn("effects-syntax", loc(),
                    "effects are not supported, so this technique is ignored");
      while (!is(TokenKind::LeftBrace) && !is(TokenKind::End)) advance();
      return skip_group();
    default:
      return names_effect_state() ? skip_effect_state() : parse_declaration(attributes, nullptr);
  }
}

bool Parser::names_effect_state() {
  static constexpr std::string_view kTypes[] = {
      "blendstate",     "computeshader",   "depthstencilstate", "depthstencilview",
      "domainshader",   "geometryshader",  "hullshader",        "pixelfragment",
      "pixelshader",    "rasterizerstate", "rendertargetview",  "texture",
      "vertexfragment", "vertexshader"};
  return is_name() && is_name(1) && context_.symbols.find(token().name) == nullptr &&
         std::ranges::count(kTypes, lower_case(context_.text(token().name))) != 0;
}

void Parser::skip_effect_state() {
  context_.warn("effects-syntax", loc(), "effects are not supported, so this object is ignored");
  while (!is(TokenKind::Semicolon) && !is(TokenKind::RightBrace) && !is(TokenKind::End))
    skip_group();
  expect(TokenKind::Semicolon);
}

void Parser::parse_namespace_alias() {
  const Loc at = loc();
  const Name name = expect_name();
  expect(TokenKind::Assign);
  const Named named = parse_name();
  if (named.symbol == nullptr) undeclared(named);
  if (named.symbol->is != Symbol::Is::Namespace)
    context_.fail(named.loc, "'{}' is not a namespace", context_.text(named.name));
  const Symbol* old = context_.symbols.find_own(context_.symbols.current(), name);
  if (old == nullptr || old->is != Symbol::Is::Namespace || old->scope != named.symbol->scope)
    context_.symbols.declare(context_.symbols.current(), name, at, Symbol::Is::Namespace)->scope =
        named.symbol->scope;
  expect(TokenKind::Semicolon);
}

void Parser::parse_namespace() {
  if (token(2).is(TokenKind::Assign)) return advance(), parse_namespace_alias();
  if (!context_.symbols.current()->is_namespace)
    context_.fail(loc(), "a namespace cannot be declared here");
  advance();
  Scope* scope = context_.symbols.current();
  if (is(TokenKind::LeftBrace)) return parse_until_closing_brace();
  do {
    const Loc at = loc();
    const Name name = expect_name();
    Symbol* symbol = context_.symbols.find_own(scope, name);
    if (symbol == nullptr || symbol->is != Symbol::Is::Namespace) {
      symbol = context_.symbols.declare(scope, name, at, Symbol::Is::Namespace);
      symbol->scope = context_.symbols.new_scope(scope);
      symbol->scope->is_namespace = true;
    }
    scope = symbol->scope;
  } while (accept_double_colon());
  const auto inside = context_.symbols.enter(scope);
  parse_until_closing_brace();
}

void Parser::parse_using() {
  advance();
  if (token(1).is(TokenKind::Assign) || token(1).is(TokenKind::LeftBracket)) {
    const Loc at = loc();
    const Name name = expect_name();
    const Attribute* attributes = parse_attributes();
    expect(TokenKind::Assign);
    const Type* type = parse_qualified_type(&attributes);
    context_.symbols.declare_type(context_.symbols.current(), name, at, type)->attributes =
        attributes;
    return expect(TokenKind::Semicolon);
  }
  const bool takes_all = accept(Word::Namespace);
  accept(Word::Typename);
  // A template is named here without arguments, as when it is an argument itself.
  const Changed bare(state_.in_template_arguments, true);
  const Named named = parse_name();
  if (named.symbol == nullptr) undeclared(named);
  if (takes_all != (named.symbol->is == Symbol::Is::Namespace))
    context_.fail(named.loc, "'{}' is {} namespace", context_.text(named.name),
                  takes_all ? "not a" : "a");
  if (takes_all) {
    context_.symbols.import(context_.symbols.current(), named.symbol->scope);
  } else if (context_.symbols.find_own(context_.symbols.current(), named.name) != named.symbol) {
    for (const Symbol* original = named.symbol; original != nullptr;
         original = original->overload) {
      Symbol* alias =
          context_.symbols.declare(context_.symbols.current(), named.name, named.loc, original->is);
      const Symbol declared = std::exchange(*alias, *original);
      alias->overload = declared.overload;
      alias->position = declared.position;
    }
  }
  expect(TokenKind::Semicolon);
}

void Parser::parse_static_assert() {
  const Loc at = loc();
  advance();
  const TypedExprVector arguments = parse_arguments();
  if (arguments.empty()) expected("a condition");
  if (context_.integer_value(arguments[0], "the condition of a static assertion") == 0) {
    const bool has_text = arguments.size() > 1 && arguments[1].type->is(Kind::String);
    context_.fail(at, "the static assertion fails{}{}", has_text ? ": " : "",
                  has_text ? context_.module.text_of(arguments[1].node->value) : "");
  }
  expect(TokenKind::Semicolon);
}

}  // namespace shale::hlsl
