#pragma once

#include <span>
#include <vector>

#include "base/small_vector.h"
#include "front/common/pp/macros.h"

namespace shale::pp {

// What the expander needs from the files that are being read.
class TokenSource {
 public:
  virtual Token next_token() = 0;
  virtual u32 include_level() const = 0;
  // `header` has its quotes or angle brackets.
  virtual bool has_include(std::string_view header, Loc loc) = 0;
  // Executes a _Pragma. `quoted` is its string, with the quotes.
  virtual void pragma(std::string_view quoted, Loc loc) = 0;

 protected:
  ~TokenSource() = default;
};

// Macro expansion, by C's rules.
class Expander {
 public:
  Expander(const Environment& environment, MacroTable& macros, TokenSource& source)
      : environment_(environment), macros_(macros), source_(source) {}

  // Appends the expansion of `name`. A function-like macro's arguments are read from the source.
  void expand(Token name, Tokens& out);
  // Appends the expansion of a whole list. With `is_condition`, `defined` is evaluated too.
  void expand_list(std::span<const Token> tokens, Tokens& out, bool is_condition = false);

  // Adds to the count of tokens, and stops the compile if that passes limits::kTokens.
  void count_tokens(size_t count, Loc loc);

 private:
  // A list of tokens that wait to be rescanned, such as the body of a macro being expanded.
  struct Context {
    const Token* at;
    const Token* end;
    Macro* macro;
    u32 loc_shift;  // added to a location in the macro's body to give one in this expansion
    Tokens storage;
  };
  struct Arguments {
    std::span<const Token> operator[](u32 index) const {
      return {tokens.data() + bounds[index], tokens.data() + bounds[index + 1]};
    }
    Tokens tokens;
    SmallVector<u32> bounds{0};  // argument i is the tokens from bounds[i] up to bounds[i + 1]
    bool omits_variadic_part = false;  // true for `F(a)`, but not for `F(a,)`
  };

  bool append_plain_body(const Token& name, Tokens& out);
  bool take_pending(Token& token);
  Token take();
  void scan_pending(Tokens& out, bool is_condition);
  bool start_expansion(Token& name);
  bool expand_builtin(const Macro& macro, Token& name);
  bool expand_operator(const Macro& macro, Token& name);
  void push(Tokens tokens, Macro* macro);
  bool read_arguments(const Macro& macro, const Token& name, Arguments& arguments);
  Tokens substitute(const Macro& macro, const Arguments& arguments, const Token& name);
  u32 loc_shift(const Macro& macro, const Token& name);
  Token evaluate_defined(const Token& keyword);
  Token number_token(u32 value, const Token& place);
  Token string_token(std::string_view text, const Token& place);
  Token stringize(std::span<const Token> tokens, Token place);
  void paste(Token& left, const Token& right);
  Tokens new_buffer();

  const Environment& environment_;
  MacroTable& macros_;
  TokenSource& source_;
  std::vector<Context> contexts_;
  size_t floor_ = 0;    // the contexts below this index belong to an outer `expand_list`
  u32 list_depth_ = 0;  // the depth of `expand_list` calls, which never read from the source
  bool space_pending_ = false;  // the macro's name followed a space, so its first token must too
  std::vector<Tokens> spare_buffers_;
  size_t token_count_ = 0;
  u32 counter_ = 0;
  Loc call_end_ = Loc::None;  // the `)` in a file that closed the call being expanded
};

}  // namespace shale::pp
