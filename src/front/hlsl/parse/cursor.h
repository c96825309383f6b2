#pragma once

#include "front/common/pp/preprocess.h"
#include "front/hlsl/check/context.h"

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
  Decltype,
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
    Word word = Word::None;
  };

  Cursor(Context& context, const pp::Output& source);

  const pp::Token& token(u32 ahead = 0) const {
    return tokens_[ahead == 0 ? here_.at : std::min<size_t>(here_.at + ahead, tokens_.size() - 1)];
  }
  Loc loc() const { return tokens_[here_.at].loc; }
  bool is(TokenKind kind) const { return here_.kind == kind; }
  u32 modifier_bits() const { return modifiers_[raw(token().name)]; }
  Word word(u32 ahead = 0) const {
    return ahead == 0 ? here_.word : words_[raw(token(ahead).name)];
  }
  bool is_name(u32 ahead = 0) const {
    return token(ahead).is(TokenKind::Identifier) && word(ahead) <= Word::Contextual;
  }
  bool is_spelled(std::string_view text) const {
    return is(TokenKind::Identifier) && context_.text(token().name) == text;
  }
  bool is_double_colon(u32 ahead = 0) const {
    return (ahead == 0 ? is(TokenKind::Colon) : token(ahead).is(TokenKind::Colon)) &&
           token(ahead + 1).is(TokenKind::Colon) && !token(ahead + 1).after_space;
  }
  bool starts_name() const { return is_name() || is_double_colon() || word() == Word::Decltype; }
  bool is_closing_angle() const {
    return is(TokenKind::Greater) || is(TokenKind::ShiftRight) || is(TokenKind::GreaterEqual);
  }

  Position position_of(u32 at) const {
    return {at, tokens_[at].kind, words_[raw(tokens_[at].name)]};
  }
  void seek(u32 at) { here_ = position_of(at); }
  void advance() {
    if (!is(TokenKind::End)) seek(here_.at + 1);
  }
  bool accept(TokenKind kind) { return is(kind) && (advance(), true); }
  bool accept(Word wanted) { return word() == wanted && (advance(), true); }
  bool accept_double_colon() { return is_double_colon() && (seek(here_.at + 2), true); }
  void expect(TokenKind kind) {
    if (!accept(kind)) missing(kind);
  }
  void expect_closing_angle();
  Name expect_name() {
    if (!is_name()) expected("a name");
    const Name name = token().name;
    seek(here_.at + 1);
    return name;
  }
  [[noreturn]] void missing(TokenKind kind);
  [[noreturn]] void expected(std::string_view what);

  // Past one token, or past the bracket that closes it.
  void skip_group();
  void skip_angles();
  // Skipping takes a `<` for a bracket only after a name that some template has.
  void note_template_name(Name name) {
    if (raw(name) < names_template_.size()) names_template_[raw(name)] = true;
  }
  // To the comma or the closing bracket after a parameter or a template's argument.
  void skip_item();
  // The same, where a `>` does not end it.
  void skip_parameter() {
    do {
      skip_item();
    } while (is_closing_angle() && (advance(), true));
  }
  // Past a declaration or a statement.
  void skip_construct();

  Context& context_;
  std::span<const pp::Token> tokens_;
  Position here_;

 private:
  bool opens_arguments();

  // By name.
  std::vector<Word> words_;
  std::vector<u32> modifiers_;
  std::vector<bool> names_template_;
};

}  // namespace shale::hlsl
