#pragma once

#include "front/common/pp/lexer_cache.h"
#include "source/diagnostics.h"

namespace shale::pp {

class MacroTable;

// Splits text that a SourceManager has stored into preprocessing tokens and line ends.
class Lexer {
 public:
  Lexer(std::string_view text, Loc start, Interner& names, Diagnostics& diagnostics)
      : begin_(text.data()),
        at_(begin_),
        end_(begin_ + text.size()),
        start_(start),
        names_(&names),
        diagnostics_(&diagnostics) {}

  // From now on, replays the tokens that are cached in `file`, and adds newly lexed ones to it.
  void use(CachedFile* file, CachedNames* names) {
    cached_ = file;
    cached_names_ = names;
  }

  Token next();
  // Replaces the contents of `out` with the rest of the line.
  void read_line(std::vector<Token>& out);
  // Appends the tokens that need no preprocessing. Stops at a macro's name, a directive's `#` or
  // the end of the text, and returns that token.
  Token read_plain(Tokens& out, MacroTable& macros, bool& at_line_start);
  Loc loc() const { return loc_of(at_); }

  // Each of these moves to the start of the next line.
  void skip_line();
  std::string_view take_line();
  // Skips an inactive branch, from the start of a line to just after the name of the #elif, #else
  // or #endif that ends it. Returns that name, which is valid until the next call, or an empty
  // string at the end of the text. With `hashes_may_repeat`, `##else` counts as `#else`: glslang
  // allows that, and shipped shaders rely on it.
  std::string_view skip_branch(bool hashes_may_repeat);

  // Reads `"name"` or `<name>` with its delimiters, or gives an empty string. A `\` in the name is
  // not an escape.
  std::string_view take_header_name();

 private:
  Loc loc_of(const char* at) const { return start_ + static_cast<u32>(at - begin_); }
  template <class Take>
  void read_while(Take take);
  template <class Stops>
  Token read_text(Tokens& out, bool& at_line_start, Stops stops);
  bool find_cached_run(bool at_line_start);
  Token replay(Tokens& out, MacroTable& macros, bool& at_line_start);
  bool skip_to_directive();
  std::string_view take_word();
  bool skip_blanks();
  void skip_line_comment();
  void skip_block_comment();
  void relex_spliced(const char* first, Token& token);

  const char* begin_;
  const char* at_;
  const char* end_;
  Loc start_;
  Interner* names_;
  Diagnostics* diagnostics_;
  std::string spliced_word_;
  CachedFile* cached_ = nullptr;
  CachedNames* cached_names_ = nullptr;
  u32 run_at_ = 0, run_end_ = 0;  // the current run, in `cached_->tokens`
};

// Scans the token that starts at `at`, and returns its end.
// The text must end in SourceManager::kTextPadding zero bytes.
const char* scan_token(const char* at, TokenKind& kind);

}  // namespace shale::pp
