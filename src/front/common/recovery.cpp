#include "front/common/recovery.h"

#include <string>

namespace shale::front {

using pp::TokenKind;

void SyntaxErrors::report_expected(u32 position, std::string_view what) {
  const pp::Token& token = tokens_[position];
  if (token.is(TokenKind::End)) {
    diagnostics_.fatal({tokens_[position == 0 ? 0 : position - 1].loc, DiagnosticId::Syntax},
                       "expected {}, but the file ends", what);
  }
  const DiagnosticSite site(token.loc, DiagnosticId::Syntax);
  const std::string_view found = spelling(token, names_);
  if (!token.is(TokenKind::Stray)) {
    diagnostics_.error(site, "expected {}, not '{}'", what, found);
  } else if (found.starts_with('"')) {
    diagnostics_.error(site, "this string is never closed");
  } else {
    const auto byte = static_cast<u8>(found[0]);
    diagnostics_.error(site, "{} is not part of {} outside a comment",
                       byte < ' ' || byte > '~' ? formatted("this character (byte {:#04x})", byte)
                                                : formatted("'{}'", found),
                       language_);
  }
}

void SyntaxErrors::report_missing(u32 position, TokenKind kind) {
  const std::string_view wanted = pp::punctuator(kind);
  const bool closes = kind == TokenKind::Semicolon || kind == TokenKind::RightParen ||
                      kind == TokenKind::RightBracket;
  if (!closes || position == 0 || tokens_[position].is(TokenKind::Stray) ||
      SourceManager::in_macro(tokens_[position - 1].loc))
    return report_expected(position, formatted("'{}'", wanted));
  const pp::Token& previous = tokens_[position - 1];
  const std::string_view text = spelling(previous, names_);
  diagnostics_.error(
      {previous.loc + size32(text), DiagnosticId::Syntax, {previous.loc, previous.loc}},
      "expected '{}' after '{}'", wanted, text);
  if (kind == TokenKind::Semicolon || must_close_at(position, kind))
    diagnostics_.fix_by_inserting_after(previous.loc, std::string(wanted));
  if (kind == TokenKind::Semicolon && tokens_[position].is(TokenKind::Identifier))
    after_missing_semicolon_ = position;
}

// Whether a missing `)` or `]` can only go before `position`. It can in `a[i;`. In `a[i = 1;` it
// may belong earlier, and in `min(a b)` something else is missing.
bool SyntaxErrors::must_close_at(u32 position, TokenKind closer) const {
  const TokenKind opener =
      closer == TokenKind::RightParen ? TokenKind::LeftParen : TokenKind::LeftBracket;
  if (position < 2 || !tokens_[position - 2].is(opener) || tokens_[position - 1].is(closer))
    return false;
  for (u32 at = position, depth = 0;; ++at) {
    const TokenKind kind = tokens_[at].kind;
    if (kind == TokenKind::End || kind == TokenKind::Semicolon || kind == TokenKind::LeftBrace)
      return true;
    if (kind == opener) ++depth;
    if (kind == closer && depth-- == 0) return false;
  }
}

bool SyntaxErrors::is_word(u32 position, std::string_view word) const {
  return tokens_[position].is(TokenKind::Identifier) && names_.text(tokens_[position].name) == word;
}

u32 SyntaxErrors::skip_failed_construct(u32 start, u32 failed_at) const {
  int braces = 0, parentheses = 0;
  bool has_for = false;       // in a `for`, a `;` between parentheses does not end the statement
  bool awaits_while = false;  // a `do` has not reached its `while` yet
  u32 at = start;
  for (; !tokens_[at].is(TokenKind::End); ++at) {
    if (at == after_missing_semicolon_ && at != start && braces == 0 && parentheses == 0) break;
    const TokenKind kind = tokens_[at].kind;
    if (kind == TokenKind::LeftParen) ++parentheses;
    if (kind == TokenKind::RightParen) --parentheses;
    if (kind == TokenKind::LeftBrace) ++braces;
    if (kind == TokenKind::RightBrace && --braces < 0) break;
    if (braces != 0) continue;
    has_for = has_for || is_word(at, "for");
    awaits_while = is_word(at, "do") || (awaits_while && !is_word(at, "while"));
    const bool ends = kind == TokenKind::RightBrace ||
                      (kind == TokenKind::Semicolon && !(has_for && parentheses > 0));
    if (ends && at >= failed_at && !is_word(at + 1, "else") &&
        !(awaits_while && is_word(at + 1, "while")))
      return at + 1;
  }
  return at;
}

}  // namespace shale::front
