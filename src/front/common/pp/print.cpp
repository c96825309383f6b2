// Prints preprocessed tokens as source text, with #line directives that keep their positions.
#include "front/common/pp/lexer.h"
#include "front/common/pp/preprocess.h"

namespace shale::pp {
namespace {

class Printer {
 public:
  Printer(const SourceManager& sources, const Interner& names, bool line_directive_numbers_own_line,
          bool paths_need_extension)
      : sources_(sources),
        names_(names),
        line_offset_(line_directive_numbers_own_line ? 1 : 0),
        path_(sources.file(0).path),
        lacks_extension_(paths_need_extension) {}

  void print_token(const Token& token) {
    move_to(sources_.position(token.loc));
    append(token);
  }

  void print_directive(const Directive& directive) {
    const Position position = sources_.position(directive.line[0].loc);
    end_line();
    // Nothing may come before #version.
    if (!out_.empty()) move_to(position);
    out_ += '#';
    previous_ = {};
    for (const Token& token : directive.line) append(token);
    end_line();
  }

  std::string finish() {
    end_line();
    return std::move(out_);
  }

 private:
  void end_line() {
    if (out_.empty() || out_.back() == '\n') return;
    out_ += '\n';
    ++line_;
    previous_ = {};
  }

  void move_to(const Position& position) {
    constexpr u32 kMostBlankLines = 8;
    const bool same_file = position.path == path_;
    // A macro's arguments may come from earlier lines than what surrounds them.
    if (same_file && position.line <= line_ && !previous_.empty()) return;
    end_line();
    if (same_file && position.line >= line_ && position.line - line_ <= kMostBlankLines) {
      out_.append(position.line - line_, '\n');
    } else {
      out_ += formatted("#line {}", position.line - std::min(line_offset_, position.line));
      if (!same_file) append_path(position.path);
      out_ += '\n';
    }
    out_.append(std::min<size_t>(position.column - 1, 40), ' ');
    line_ = position.line;
    path_ = position.path;
  }

  void append_path(std::string_view path) {
    if (std::exchange(lacks_extension_, false)) {
      out_.insert(out_.rfind('#'), "#extension GL_GOOGLE_cpp_style_line_directive : enable\n");
    }
    out_ += " \"";
    for (const char c : path) out_ += c == '"' || c == '\n' || c == '\\' ? '_' : c;
    out_ += '"';
  }

  void append(const Token& token) {
    const std::string_view text = spelling(token, names_);
    if (!previous_.empty() && (token.after_space || would_merge(text))) out_ += ' ';
    out_ += previous_ = text;
  }

  bool would_merge(std::string_view next) const {
    const std::string both =
        std::string(previous_) + std::string(next) + std::string(SourceManager::kTextPadding, '\0');
    TokenKind kind{};
    return both.starts_with("//") || both.starts_with("/*") ||
           scan_token(both.data(), kind) != both.data() + previous_.size();
  }

  const SourceManager& sources_;
  const Interner& names_;
  u32 line_offset_;
  std::string out_;
  std::string_view path_;
  u32 line_ = 1;
  std::string_view previous_;
  bool lacks_extension_;
};

}  // namespace

std::string print(const Output& output, const SourceManager& sources, const Interner& names,
                  bool line_directive_numbers_own_line) {
  Printer printer(sources, names, line_directive_numbers_own_line,
                  output.line_paths_need_extension);
  auto directive = output.directives.begin();
  for (u32 at = 0; at < output.tokens.size(); ++at) {
    for (; directive != output.directives.end() && directive->position == at; ++directive)
      printer.print_directive(*directive);
    if (!output.tokens[at].is(TokenKind::End)) printer.print_token(output.tokens[at]);
  }
  return printer.finish();
}

}  // namespace shale::pp
