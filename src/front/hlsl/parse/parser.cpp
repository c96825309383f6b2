// The declarations of a file or a namespace, and recovery from errors.
#include "front/hlsl/parse/parser.h"

#include <algorithm>
#include <string_view>

#include "front/hlsl/check/deduction.h"

namespace shale::hlsl {

// A replay counts as several levels, so that the limit on nesting also bounds template recursion.
Parser::Replay::Replay(Parser& parser, u32 at, Scope* scope)
    : nested_(parser.nesting_, parser.loc(), limits::kSyntaxDepth / limits::kTemplateDepth),
      position_(parser.here_, parser.position_of(at)),
      state_(parser.state_, {}),
      scope_(parser.symbols_.enter(scope)),
      function_(parser.function_.enter(nullptr)) {}

Parser::Parser(const pp::Output& source, ExprFactory& exprs, SymbolTable& symbols,
               CurrentFunction& function, CheckedShader& shader)
    : Cursor(source.tokens, exprs, symbols), function_(function), shader_(shader) {
  for (const auto& [position, line] : source.directives) {
    if (line.size() < 4 || spelling(line[1], symbols.names()) != "pack_matrix") continue;
    const std::string_view order = spelling(line[3], symbols.names());
    if (order == "row_major" || order == "column_major") {
      matrix_orders_.emplace_back(position,
                                  order == "row_major" ? Order::RowMajor : Order::ColumnMajor);
    } else {
      exprs.warn("ignored-pragmas", line[3].loc, "pack_matrix takes row_major or column_major");
    }
  }
}

void Parser::require_independent(TypeList types) {
  if (any_is_dependent(types)) throw Abandoned{};
}

void Parser::recover(u32 start) {
  skip_failed_construct(start);
  for (u32 at = start; at < here_.at; ++at) {
    if (tokens_[at].is(TokenKind::Identifier)) undeclared_.excuse(tokens_[at].name);
  }
  // After `struct S { ... }`, the name of a variable may follow.
  if (is_name() && tokens_[here_.at - 1].is(TokenKind::RightBrace))
    undeclared_.excuse(token().name);
}

void Parser::parse_shader() {
  while (!is(TokenKind::End)) with_recovery([&] { parse_outer_declaration(); });
}

void Parser::complete_reached_bodies(List<const Function*> roots) {
  const front::CallSearch::Handler complete = [&](const front::CallSite& call) {
    // The call graph only reads its functions, but the parser made them and may change them.
    templates_.complete_body(const_cast<Function&>(static_cast<const Function&>(*call.callee)));
  };
  const front::CallSearch::Handler ignore_recursion = [](const front::CallSite&) {};
  front::CallSearch search(shader_.calls);
  for (const Function* root : roots) search.search_from(root, complete, ignore_recursion);
  search.search_from(nullptr, complete, ignore_recursion);
}

void Parser::parse_declarations_in_braces() {
  const auto nested = nest();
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
      exprs_.warn("effects-syntax", loc(),
                  "effects are not supported, so this technique is ignored");
      while (!is(TokenKind::LeftBrace) && !is(TokenKind::End)) advance();
      return skip_group();
    default:
      return names_effect_state() ? skip_effect_state() : parse_declaration(attributes, nullptr);
  }
}

// Whether a declaration of the old Effects framework starts here, such as `BlendState b { ... };`.
bool Parser::names_effect_state() {
  static constexpr std::string_view kTypes[] = {
      "blendstate",     "computeshader",   "depthstencilstate", "depthstencilview",
      "domainshader",   "geometryshader",  "hullshader",        "pixelfragment",
      "pixelshader",    "rasterizerstate", "rendertargetview",  "texture",
      "vertexfragment", "vertexshader"};
  return is_name() && is_name(1) && symbols_.find(token().name) == nullptr &&
         std::ranges::count(kTypes, lower_case(exprs_.text(token().name))) != 0;
}

void Parser::skip_effect_state() {
  exprs_.warn("effects-syntax", loc(), "effects are not supported, so this object is ignored");
  while (!is(TokenKind::Semicolon) && !is(TokenKind::RightBrace) && !is(TokenKind::End))
    skip_group();
  expect(TokenKind::Semicolon);
}

void Parser::parse_namespace() {
  const bool is_alias = token(2).is(TokenKind::Assign);
  if (!is_alias && !symbols_.current()->is_namespace)
    exprs_.fail(loc(), "a namespace cannot be declared here");
  advance();
  if (is_alias) {
    const Loc at = loc();
    const Name name = expect_name();
    expect(TokenKind::Assign);
    declare_namespace_alias(exprs_.reporter, symbols_, name, at, parse_known_name());
    return expect(TokenKind::Semicolon);
  }
  if (is(TokenKind::LeftBrace)) return parse_declarations_in_braces();
  Scope* scope = symbols_.current();
  do {
    const Loc at = loc();
    scope = open_namespace(symbols_, scope, expect_name(), at);
  } while (accept_double_colon());
  const auto inside = symbols_.enter(scope);
  parse_declarations_in_braces();
}

void Parser::parse_using() {
  advance();
  if (token(1).is(TokenKind::Assign) || token(1).is(TokenKind::LeftBracket)) {
    const Loc at = loc();
    const Name name = expect_name();
    const Attribute* attributes = parse_attributes();
    expect(TokenKind::Assign);
    const Type* type = parse_qualified_type(&attributes);
    symbols_.declare_type(symbols_.current(), name, at, type)->attributes = attributes;
    return expect(TokenKind::Semicolon);
  }
  const bool is_directive = accept(Word::Namespace);
  accept(Word::Typename);
  // A template is named here without arguments, as it is when it is a template argument.
  const ScopedValue bare(state_.in_template_arguments, true);
  const Named named = parse_known_name();
  is_directive ? use_namespace(exprs_.reporter, symbols_, named)
               : use_declaration(exprs_.reporter, symbols_, named);
  expect(TokenKind::Semicolon);
}

void Parser::parse_static_assert() {
  const Loc at = loc();
  advance();
  const TypedExprVector arguments = parse_arguments();
  if (arguments.empty()) expected("a condition");
  if (exprs_.integer_value(required(arguments[0]), "the condition of a static assertion") == 0) {
    const bool has_text = arguments.size() > 1 && arguments[1].type->is(Kind::String);
    exprs_.fail({at, DiagnosticId::Semantic, {at, previous_loc()}},
                "the static assertion fails{}{}", has_text ? ": " : "",
                has_text ? exprs_.module.text_of(arguments[1].node->value) : "");
  }
  expect(TokenKind::Semicolon);
}

}  // namespace shale::hlsl
