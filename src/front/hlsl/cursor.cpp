#include "front/hlsl/cursor.h"

namespace shale::hlsl {
namespace {

using namespace modifier;

constexpr std::pair<std::string_view, Word> kWords[] = {{"auto", Word::Auto},
                                                        {"break", Word::Break},
                                                        {"case", Word::Case},
                                                        {"cbuffer", Word::Cbuffer},
                                                        {"class", Word::Struct},
                                                        {"continue", Word::Continue},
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
                                                           {"unorm", kNormalized},
                                                           {"snorm", kNormalized},
                                                           {"inline", kHint},
                                                           {"volatile", kHint},
                                                           {"shared", kHint}};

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

bool opens(TokenKind kind) {
  return kind == TokenKind::LeftParen || kind == TokenKind::LeftBracket ||
         kind == TokenKind::LeftBrace;
}
bool closes(TokenKind kind) {
  return kind == TokenKind::RightParen || kind == TokenKind::RightBracket ||
         kind == TokenKind::RightBrace;
}

}  // namespace

Cursor::Cursor(Context& context, const pp::Output& source)
    : context_(context), tokens_(source.tokens), keywords_(context.names.size()) {
  const auto define = [&](std::string_view text, Keyword meaning) {
    if (const u32 name = raw(context.names.intern(text)); name < keywords_.size())
      keywords_[name] = meaning;
  };
  for (const auto& [text, meaning] : kWords) define(text, {meaning});
  for (const std::string_view text : kReserved) define(text, {Word::Reserved});
  for (const auto& [text, bits] : kModifiers) define(text, {Word::Modifier, bits});
  for (const auto& [text, bits] : kContextualModifiers) define(text, {Word::Contextual, bits});
  seek(0);
}

void Cursor::expect_closing_angle() {
  if (is(TokenKind::ShiftRight) || is(TokenKind::GreaterEqual)) {
    here_.kind = is(TokenKind::ShiftRight) ? TokenKind::Greater : TokenKind::Assign;
  } else {
    expect(TokenKind::Greater);
  }
}

Name Cursor::expect_name() {
  if (!is_name()) expected("a name");
  const Name name = token().name;
  advance();
  return name;
}

void Cursor::expected(std::string_view what) {
  if (is(TokenKind::End))
    context_.fail(here_.at == 0 ? loc() : tokens_[here_.at - 1].loc,
                  "expected {}, but the file ends", what);
  const std::string_view found = spelling(token(), context_.names);
  if (word() == Word::Reserved) context_.fail(loc(), "'{}' is a reserved word in HLSL", found);
  context_.fail(loc(), "expected {}, not '{}'", what, found);
}

void Cursor::skip_group() {
  int depth = 0;
  do {
    depth += opens(here_.kind) ? 1 : closes(here_.kind) ? -1 : 0;
    advance();
  } while (depth > 0 && !is(TokenKind::End));
}

void Cursor::skip_angles() {
  do {
    advance();
    skip_item();
  } while (is(TokenKind::Comma) || is(TokenKind::Semicolon));
  expect_closing_angle();
}

void Cursor::skip_item() {
  for (u32 depth = 0; !is(TokenKind::End) && !is(TokenKind::Semicolon) && !closes(here_.kind);) {
    if (depth == 0 && (is(TokenKind::Comma) || is_closing_angle())) return;
    if (is_closing_angle()) {
      --depth;
      expect_closing_angle();
      continue;
    }
    if (is(TokenKind::Less) && tokens_[here_.at - 1].is(TokenKind::Identifier)) ++depth;
    skip_group();
  }
}

void Cursor::skip_construct() {
  const bool is_do = word() == Word::Do;
  while (!is(TokenKind::End) && !is(TokenKind::RightBrace)) {
    const bool ends = is(TokenKind::Semicolon) || is(TokenKind::LeftBrace);
    skip_group();
    if (ends && word() != Word::Else && !(is_do && word() == Word::While)) return;
  }
}

}  // namespace shale::hlsl
