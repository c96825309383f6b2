#pragma once

#include "front/pp/token.h"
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

  Token next();
  // The rest of the line, in place of what `out` held.
  void read_line(std::vector<Token>& out);
  // Appends tokens up to a macro's name, a directive's `#` or the end, and returns that one.
  Token read_plain(std::vector<Token>& out, MacroTable& macros, bool& at_line_start);
  Loc loc() const { return loc_of(at_); }

  // Each of these moves to the start of the next line.
  void skip_line();
  std::string_view take_line();
  // From the start of a line, to just after the `#` of the next directive. False at the end.
  bool skip_to_directive();

  // The name of a directive that may be skipped. It lasts until the next call.
  std::string_view take_word();

  // A `"name"` or `<name>` with its delimiters, in which `\` is no escape; empty if there is none.
  std::string_view take_header_name();

 private:
  Loc loc_of(const char* at) const { return start_ + static_cast<u32>(at - begin_); }
  bool read_usual(const char*& at, bool after_space, Token& token);
  Token read_unusual(const char*& at, bool after_space);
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
};

// Reads the token at `at`, which is neither blank nor the end, and gives where it stops.
// The text must end in SourceManager::kTextPadding zero bytes.
const char* scan_token(const char* at, TokenKind& kind);

}  // namespace shale::pp
