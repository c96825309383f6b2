#include "front/hlsl/parse/cursor.h"

#include <algorithm>
#include <array>
#include <utility>

namespace shale::hlsl {
namespace {

using namespace modifier;

constexpr std::pair<std::string_view, Word> kWords[] = {{"auto", Word::Auto},
                                                        {"break", Word::Break},
                                                        {"case", Word::Case},
                                                        {"cbuffer", Word::Cbuffer},
                                                        {"class", Word::Struct},
                                                        {"continue", Word::Continue},
                                                        {"__decltype", Word::Decltype},
                                                        {"default", Word::Default},
                                                        {"discard", Word::Discard},
                                                        {"do", Word::Do},
                                                        {"else", Word::Else},
                                                        {"enum", Word::Enum},
                                                        {"false", Word::False},
                                                        {"for", Word::For},
                                                        {"if", Word::If},
                                                        {"interface", Word::Interface},
                                                        {"namespace", Word::Namespace},
                                                        {"operator", Word::Operator},
                                                        {"return", Word::Return},
                                                        {"sizeof", Word::Sizeof},
                                                        {"_Static_assert", Word::StaticAssert},
                                                        {"struct", Word::Struct},
                                                        {"switch", Word::Switch},
                                                        {"tbuffer", Word::Tbuffer},
                                                        {"technique", Word::Technique},
                                                        {"technique10", Word::Technique},
                                                        {"technique11", Word::Technique},
                                                        {"template", Word::Template},
                                                        {"this", Word::This},
                                                        {"true", Word::True},
                                                        {"typename", Word::Typename},
                                                        {"using", Word::Using},
                                                        {"while", Word::While}};

constexpr std::string_view kReserved[] = {
    "catch",    "char",    "const_cast",  "delete", "dynamic_cast",
    "explicit", "friend",  "goto",        "long",   "mutable",
    "new",      "private", "protected",   "public", "reinterpret_cast",
    "short",    "signed",  "static_cast", "throw",  "try",
    "union",    "virtual"};

// A modifier with no bits is accepted and has no effect.
constexpr std::pair<std::string_view, u32> kModifiers[] = {{"static", kStatic},
                                                           {"const", kConst},
                                                           {"uniform", kUniform},
                                                           {"extern", kExtern},
                                                           {"groupshared", kGroupShared},
                                                           {"in", kIn},
                                                           {"out", kOut},
                                                           {"inout", kIn | kOut},
                                                           {"row_major", kRowMajor},
                                                           {"column_major", kColumnMajor},
                                                           {"nointerpolation", kFlat},
                                                           {"noperspective", kNoPerspective},
                                                           {"centroid", kCentroid},
                                                           {"linear", kLinear},
                                                           {"export", kExport},
                                                           {"typedef", kTypedef},
                                                           {"unsigned", kUnsigned},
                                                           {"unorm", kUnorm},
                                                           {"snorm", kSnorm},
                                                           {"inline", 0},
                                                           {"volatile", 0},
                                                           {"shared", 0}};

constexpr std::pair<std::string_view, u32> kContextualModifiers[] = {
    {"precise", kPrecise},
    {"sample", kSample},
    {"center", kLinear},
    {"globallycoherent", kCoherent},
    {"reordercoherent", kCoherent},
    {"point", kPoint},
    {"line", kLine},
    {"triangle", kTriangle},
    {"lineadj", kLineAdj},
    {"triangleadj", kTriangleAdj},
    {"vertices", kVertices},
    {"indices", kIndices},
    {"primitives", kPrimitives},
    {"payload", kPayload}};

constexpr bool opens(TokenKind kind) {
  return kind == TokenKind::LeftParen || kind == TokenKind::LeftBracket ||
         kind == TokenKind::LeftBrace;
}
constexpr bool closes(TokenKind kind) {
  return kind == TokenKind::RightParen || kind == TokenKind::RightBracket ||
         kind == TokenKind::RightBrace;
}

// For each kind of token: 1 if it opens a group, -1 if it closes one.
constexpr auto kDepthChanges = [] {
  std::array<int, raw(TokenKind::Ellipsis) + 1> changes{};
  for (size_t i = 0; i < changes.size(); ++i) {
    const auto kind = static_cast<TokenKind>(i);
    changes[i] = opens(kind) ? 1 : closes(kind) ? -1 : 0;
  }
  return changes;
}();

}  // namespace

Cursor::Cursor(std::span<const pp::Token> tokens, ExprFactory& exprs, SymbolTable& symbols)
    : exprs_(exprs),
      symbols_(symbols),
      tokens_(tokens),
      syntax_errors_(tokens, symbols.names(), exprs.diagnostics, "HLSL"),
      words_(symbols.names().size()),
      modifiers_(words_.size()),
      names_template_(words_.size()) {
  symbols.follow(here_.at);
  const auto define = [&](std::string_view text, Word meaning, u32 bits = 0) {
    const u32 name = raw(symbols.intern_literal(text));
    if (name >= words_.size()) return;  // no token has this name
    words_[name] = meaning;
    modifiers_[name] = bits;
  };
  for (const auto& [text, meaning] : kWords) define(text, meaning);
  for (const std::string_view text : kReserved) define(text, Word::Reserved);
  for (const auto& [text, bits] : kModifiers) define(text, Word::Modifier, bits);
  for (const auto& [text, bits] : kContextualModifiers) define(text, Word::Contextual, bits);
  seek(0);
}

void Cursor::expect_closing_angle() {
  if (is(TokenKind::ShiftRight) || is(TokenKind::GreaterEqual)) {
    here_.kind = is(TokenKind::ShiftRight) ? TokenKind::Greater : TokenKind::Assign;
  } else {
    expect(TokenKind::Greater);
  }
}

bool Cursor::is_string_in_parentheses() const {
  u32 ahead = 1;
  while (token(ahead).is(TokenKind::String)) ++ahead;
  return is(TokenKind::LeftParen) && ahead > 1 && token(ahead).is(TokenKind::RightParen);
}

// Fails with a more precise message than "expected ...", if the current token is never valid.
void Cursor::report_invalid_token() {
  if (is(TokenKind::Stray) && spelling(token(), symbols_.names()) == "'")
    exprs_.fail({loc(), DiagnosticId::Syntax},
                "a character literal must hold exactly one character");
  if (word() == Word::Reserved)
    exprs_.fail({loc(), DiagnosticId::Syntax}, "'{}' is a reserved word in HLSL",
                exprs_.text(token().name));
}

void Cursor::missing(TokenKind kind) {
  report_invalid_token();
  if (!exprs_.reporter.is_in_trial()) syntax_errors_.report_missing(here_.at, kind);
  throw Abandoned{};
}

void Cursor::expected(std::string_view what) {
  report_invalid_token();
  if (!exprs_.reporter.is_in_trial()) syntax_errors_.report_expected(here_.at, what);
  throw Abandoned{};
}

void Cursor::skip_group() {
  if (!opens(here_.kind)) return advance();
  u32 at = here_.at + 1;
  for (int depth = 1; depth > 0 && !tokens_[at].is(TokenKind::End); ++at)
    depth += kDepthChanges[raw(tokens_[at].kind)];
  seek(at);
}

void Cursor::skip_angles() {
  do {
    advance();
    skip_item();
  } while (is(TokenKind::Comma) || is(TokenKind::Semicolon));
  expect_closing_angle();
}

// Whether the current token is a `<` that opens template arguments.
bool Cursor::opens_arguments() {
  const pp::Token& before = tokens_[here_.at - 1];
  if (!is(TokenKind::Less) || !before.is(TokenKind::Identifier)) return false;
  const pp::Token& introducer = tokens_[here_.at - 2];
  if (names_template_[raw(before.name)] || words_[raw(before.name)] == Word::Template ||
      words_[raw(introducer.name)] == Word::Template || introducer.is(TokenKind::Dot))
    return true;
  return std::ranges::any_of(std::array{symbols_.built_ins(), symbols_.vk()}, [&](Scope* scope) {
    const Symbol* symbol = symbols_.find_in(scope, before.name);
    return symbol != nullptr &&
           (symbol->is == Symbol::Is::Generic || symbol->is == Symbol::Is::Intrinsic);
  });
}

void Cursor::skip_item() {
  for (u32 depth = 0; !is(TokenKind::End) && !is(TokenKind::Semicolon) && !closes(here_.kind);) {
    const bool closes_angle = is(TokenKind::Greater) || is(TokenKind::ShiftRight);
    if (depth == 0 && (is(TokenKind::Comma) || closes_angle)) return;
    if (closes_angle) {
      --depth;
      expect_closing_angle();
      continue;
    }
    if (opens_arguments()) ++depth;
    skip_group();
  }
}

void Cursor::skip_construct() {
  while (!is(TokenKind::End) && !is(TokenKind::RightBrace)) {
    const bool ends = is(TokenKind::Semicolon) || is(TokenKind::LeftBrace);
    skip_group();
    if (ends) return;
  }
}

void Cursor::skip_failed_construct(u32 start) {
  // Some errors are found only after the construct's last token has been consumed.
  const u32 failed_at = std::max(here_.at, start + 1) - 1;
  seek(syntax_errors_.skip_failed_construct(start, failed_at));
  if (here_.at == start) advance();
}

}  // namespace shale::hlsl
