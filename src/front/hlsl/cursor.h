#pragma once

#include "front/hlsl/context.h"
#include "front/pp/preprocess.h"

namespace shale::hlsl {

using pp::TokenKind;

enum class Word : u8 {
  None,
  Contextual,  // a modifier before a type, and a name anywhere else
  Modifier,
  Auto,
  Break,
  Case,
  Cbuffer,
  Continue,
  Default,
  Discard,
  Do,
  Else,
  Enum,
  False,
  For,
  If,
  Interface,
  Namespace,
  Operator,
  Reserved,
  Return,
  Sizeof,
  StaticAssert,
  Struct,
  Switch,
  Tbuffer,
  Technique,
  Template,
  This,
  True,
  Typename,
  Using,
  While,
};

// A place among the tokens, and the ways to step on from it.
class Cursor {
 protected:
  // The kind differs from the token's once the first half of `>>` is taken.
  struct Position {
    u32 at = 0;
    TokenKind kind = TokenKind::End;
  };
  struct Keyword {
    Word word = Word::None;
    u32 modifier = 0;
  };

  Cursor(Context& context, const pp::Output& source);

  const pp::Token& token(u32 ahead = 0) const {
    return tokens_[std::min<size_t>(here_.at + ahead, tokens_.size() - 1)];
  }
  Loc loc() const { return tokens_[here_.at].loc; }
  bool is(TokenKind kind) const { return here_.kind == kind; }
  Keyword keyword(u32 ahead = 0) const {
    return token(ahead).is(TokenKind::Identifier) ? keywords_[raw(token(ahead).name)] : Keyword();
  }
  Word word(u32 ahead = 0) const { return keyword(ahead).word; }
  bool is_name(u32 ahead = 0) const {
    return token(ahead).is(TokenKind::Identifier) && word(ahead) <= Word::Contextual;
  }
  bool is_spelled(std::string_view text) const {
    return is(TokenKind::Identifier) && context_.text(token().name) == text;
  }
  bool is_double_colon(u32 ahead = 0) const {
    return token(ahead).is(TokenKind::Colon) && token(ahead + 1).is(TokenKind::Colon) &&
           !token(ahead + 1).after_space;
  }
  bool is_closing_angle() const {
    return is(TokenKind::Greater) || is(TokenKind::ShiftRight) || is(TokenKind::GreaterEqual);
  }

  void seek(u32 at) { here_ = {at, tokens_[at].kind}; }
  void advance() {
    if (!is(TokenKind::End)) seek(here_.at + 1);
  }
  bool accept(TokenKind kind) { return is(kind) && (advance(), true); }
  bool accept(Word wanted) { return word() == wanted && (advance(), true); }
  bool accept_double_colon() { return is_double_colon() && (seek(here_.at + 2), true); }
  void expect(TokenKind kind) {
    if (!accept(kind)) expected(formatted("'{}'", punctuator(kind)));
  }
  void expect_closing_angle();
  Name expect_name();
  [[noreturn]] void expected(std::string_view what);

  // Past one token, or past the bracket that closes it.
  void skip_group();
  void skip_angles();
  // To the comma or the closing bracket after a parameter or a template's argument.
  void skip_item();
  // Past a declaration or a statement.
  void skip_construct();

  Context& context_;
  std::span<const pp::Token> tokens_;
  Position here_;

 private:
  std::vector<Keyword> keywords_;  // by name
};

}  // namespace shale::hlsl
