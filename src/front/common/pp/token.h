#pragma once

#include <string>
#include <string_view>

#include "base/interner.h"
#include "source/source_manager.h"

namespace shale::pp {

// The punctuators are in the order of kPunctuators.
enum class TokenKind : u8 {
  End,
  Newline,
  Identifier,
  Number,  // also a character in single quotes
  String,
  Stray,      // a character that the language has no use for
  Parameter,  // in a macro's body; `name` is its position
  LeftParen,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Dot,
  Comma,
  Colon,
  Semicolon,
  Question,
  Tilde,
  Bang,
  Hash,
  Plus,
  Minus,
  Star,
  Slash,
  Percent,
  Ampersand,
  Bar,
  Caret,
  ShiftLeft,
  ShiftRight,
  PlusAssign,
  MinusAssign,
  StarAssign,
  SlashAssign,
  PercentAssign,
  AmpersandAssign,
  BarAssign,
  CaretAssign,
  ShiftLeftAssign,
  ShiftRightAssign,
  Assign,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  Equal,
  NotEqual,
  AndAnd,
  OrOr,
  XorXor,
  PlusPlus,
  MinusMinus,
  HashHash,
  Ellipsis,
};

constexpr std::string_view kPunctuators[] = {
    "(",   ")",   "[", "]", "{", "}",  ".",  ",",  ":",  ";",  "?",  "~",  "!",  "#",  "+",  "-",
    "*",   "/",   "%", "&", "|", "^",  "<<", ">>", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
    "<<=", ">>=", "=", "<", ">", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "##", "..."};

constexpr std::string_view punctuator(TokenKind kind) {
  return kPunctuators[raw(kind) - raw(TokenKind::LeftParen)];
}

// How tightly a binary operator binds, as in C; 0 for any other token.
constexpr int binary_precedence(TokenKind kind) {
  switch (kind) {
    case TokenKind::Star:
    case TokenKind::Slash:
    case TokenKind::Percent: return 11;
    case TokenKind::Plus:
    case TokenKind::Minus: return 10;
    case TokenKind::ShiftLeft:
    case TokenKind::ShiftRight: return 9;
    case TokenKind::Less:
    case TokenKind::Greater:
    case TokenKind::LessEqual:
    case TokenKind::GreaterEqual: return 8;
    case TokenKind::Equal:
    case TokenKind::NotEqual: return 7;
    case TokenKind::Ampersand: return 6;
    case TokenKind::Caret: return 5;
    case TokenKind::Bar: return 4;
    case TokenKind::AndAnd: return 3;
    case TokenKind::XorXor: return 2;
    case TokenKind::OrOr: return 1;
    default: return 0;
  }
}

struct Token {
  Token() = default;
  Token(TokenKind of_kind, Loc place, bool follows_space = false, Name spelled = Name::None)
      : kind(of_kind), after_space(follows_space), name(spelled), loc(place) {}
  bool is(TokenKind other) const { return kind == other; }

  TokenKind kind = TokenKind::End;
  bool after_space = false;
  bool never_expands = false;  // "painted blue": it names a macro whose expansion produced it
  Name name = Name::None;      // the spelling; a punctuator has none
  Loc loc = Loc::None;
};

using Tokens = Buffer<Token>;

inline std::string_view spelling(const Token& token, const Interner& names) {
  return token.kind >= TokenKind::LeftParen ? punctuator(token.kind) : names.text(token.name);
}

// The text of a string or character literal, with the quotes removed and the escapes decoded.
std::string string_contents(std::string_view quoted);

}  // namespace shale::pp
