#pragma once

#include "front/common/pp/kept_files.h"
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

  // From here on, what `file` knows is not lexed again, and it learns the rest.
  void use(KeptFile* file, KeptNames* names) {
    kept_ = file;
    kept_names_ = names;
  }

  Token next();
  // The rest of the line, in place of what `out` held.
  void read_line(std::vector<Token>& out);
  // Appends tokens up to a macro's name, a directive's `#` or the end, and returns that one.
  Token read_plain(Tokens& out, MacroTable& macros, bool& at_line_start);
  Loc loc() const { return loc_of(at_); }

  // Each of these moves to the start of the next line.
  void skip_line();
  std::string_view take_line();
  // From the start of a line, to just after the name of the #elif, #else or #endif that ends its
  // branch. That name lasts until the next call, and is empty at the end of the text.
  // glslang takes `##else` there for `#else`, and shaders with that slip have shipped.
  std::string_view skip_branch(bool hashes_may_repeat);

  // A `"name"` or `<name>` with its delimiters, in which `\` is no escape; empty if there is none.
  std::string_view take_header_name();

 private:
  Loc loc_of(const char* at) const { return start_ + static_cast<u32>(at - begin_); }
  template <class Take>
  void read_while(Take take);
  template <class Stops>
  Token read_text(Tokens& out, bool& at_line_start, Stops stops);
  bool find_kept_run(bool at_line_start);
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
  KeptFile* kept_ = nullptr;
  KeptNames* kept_names_ = nullptr;
  u32 run_at_ = 0, run_end_ = 0;  // in its tokens
};

// Reads the token at `at`, which is neither blank nor the end, and gives where it stops.
// The text must end in SourceManager::kTextPadding zero bytes.
const char* scan_token(const char* at, TokenKind& kind);

}  // namespace shale::pp
