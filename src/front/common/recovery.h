// Reports syntax errors, and finds the token at which a parser can resume after an error.
#pragma once

#include <span>
#include <string_view>

#include "front/common/pp/token.h"
#include "source/diagnostics.h"

namespace shale::front {

// Thrown after an error has been reported, to give up on the current statement or declaration.
struct Abandoned {};

// Positions are indices into the tokens, which end with an End token.
class SyntaxErrors {
 public:
  // `language` is the language's name in messages, such as "GLSL".
  SyntaxErrors(std::span<const pp::Token> tokens, const Interner& names, Diagnostics& diagnostics,
               std::string_view language)
      : tokens_(tokens), names_(names), diagnostics_(diagnostics), language_(language) {}

  // Reports that `what`, such as "an expression", was expected at `position`. At the end of the
  // file this stops the compile.
  void report_expected(u32 position, std::string_view what);
  // Reports a missing punctuator. A `;`, `)` or `]` is reported right after the previous token,
  // which may be on an earlier line, together with a fix that inserts it. A bracket gets a fix
  // only if no other place for it is possible.
  void report_missing(u32 position, pp::TokenKind kind);

  // Gives the position after the statement or declaration that begins at `start` and failed at
  // `failed_at`. It stops before a `}` that closes an enclosing block, so it may return `start`.
  u32 skip_failed_construct(u32 start, u32 failed_at) const;

 private:
  bool is_word(u32 position, std::string_view word) const;
  bool must_close_at(u32 position, pp::TokenKind closer) const;

  std::span<const pp::Token> tokens_;
  const Interner& names_;
  Diagnostics& diagnostics_;
  std::string_view language_;
  u32 after_missing_semicolon_ = 0;  // where the next statement most likely starts; 0 if unknown
};

}  // namespace shale::front
