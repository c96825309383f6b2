#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "front/common/pp/preprocess.h"
#include "front/common/recovery.h"
#include "front/hlsl/check/symbol_table.h"

namespace shale::hlsl {

using pp::TokenKind;

// The keyword that an identifier is, if any.
enum class Word : u8 {
  None,
  Contextual,  // a modifier such as `sample` before a type, and a plain name anywhere else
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

// The parser's position in the tokens, with the functions that test, consume and skip them.
class Cursor {
 protected:
  // `kind` is the kind of the token at `at`. Once the `>` of a `>>` or a `>=` has been consumed, it
  // is the kind of the remaining half.
  struct Position {
    u32 at = 0;
    TokenKind kind = TokenKind::End;
    Word word = Word::None;
  };

  Cursor(std::span<const pp::Token> tokens, ExprFactory& exprs, SymbolTable& symbols);

  const pp::Token& token(u32 ahead = 0) const {
    return tokens_[ahead == 0 ? here_.at : std::min<size_t>(here_.at + ahead, tokens_.size() - 1)];
  }
  Loc loc() const { return tokens_[here_.at].loc; }
  Loc previous_loc() const { return tokens_[here_.at - 1].loc; }
  bool is(TokenKind kind) const { return here_.kind == kind; }
  u32 modifier_bits(const pp::Token& keyword) const { return modifiers_[raw(keyword.name)]; }
  Word word(u32 ahead = 0) const {
    return ahead == 0 ? here_.word : words_[raw(token(ahead).name)];
  }
  bool is_name(u32 ahead = 0) const {
    return token(ahead).is(TokenKind::Identifier) && word(ahead) <= Word::Contextual;
  }
  bool is_spelled(std::string_view text) const {
    return is(TokenKind::Identifier) && exprs_.text(token().name) == text;
  }
  bool is_double_colon(u32 ahead = 0) const {
    return (ahead == 0 ? is(TokenKind::Colon) : token(ahead).is(TokenKind::Colon)) &&
           token(ahead + 1).is(TokenKind::Colon) && !token(ahead + 1).after_space;
  }
  bool starts_name() const { return is_name() || is_double_colon() || word() == Word::Decltype; }
  bool is_label() const { return word() == Word::Case || word() == Word::Default; }
  // A heuristic for a `<` after an unknown name: `a<b` may open template arguments, `a < b` does
  // not.
  bool may_open_template_arguments() const { return is(TokenKind::Less) && !token().after_space; }
  bool is_string_in_parentheses() const;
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
  // These report a syntax error, and throw Abandoned.
  [[noreturn]] void missing(TokenKind kind);
  [[noreturn]] void expected(std::string_view what);

  // Skips one token, or a whole group if the token is an opening bracket.
  void skip_group();
  // Skips from a `<` past its `>`.
  void skip_angles();
  // Names in skipped tokens are not looked up. So while skipping, a `<` counts as a bracket if it
  // follows the name of any template, in any scope.
  void note_template_name(Name name) {
    if (raw(name) < names_template_.size()) names_template_[raw(name)] = true;
  }
  // Skips a template argument, up to the next comma, `>` or closing bracket.
  void skip_item();
  // Skips a function's parameter, in which a `>` may be an operator.
  void skip_parameter() {
    do {
      skip_item();
    } while (is_closing_angle() && (advance(), true));
  }
  // Skips the rest of a declaration, past its `;` or its braces.
  void skip_construct();
  // Moves past the statement or declaration that began at `start` and has an error.
  void skip_failed_construct(u32 start);

  ExprFactory& exprs_;
  SymbolTable& symbols_;
  std::span<const pp::Token> tokens_;
  Position here_;

 private:
  bool opens_arguments();
  void report_invalid_token();

  front::SyntaxErrors syntax_errors_;
  // These are indexed by Name.
  std::vector<Word> words_;
  std::vector<u32> modifiers_;
  std::vector<bool> names_template_;
};

}  // namespace shale::hlsl
