// Reads the files and carries out their directives.
#include "front/common/pp/preprocess.h"

#include "base/limits.h"
#include "front/common/pp/condition.h"
#include "front/common/pp/expander.h"
#include "front/common/pp/includes.h"
#include "front/common/pp/lexer.h"

namespace shale::pp {
namespace {

class Preprocessor final : public TokenSource {
 public:
  Preprocessor(const Environment& environment, const Options& options,
               std::vector<std::string>& included_paths)
      : environment_(environment),
        diagnostics_(environment.diagnostics),
        follows_clang_(environment.dialect.follows_clang()),
        macros_(environment),
        expander_(environment, macros_, *this),
        finder_(environment, options, included_paths) {
    output_.line_paths_need_extension = !follows_clang_;
    if (options.cache != nullptr) cached_names_.emplace(*options.cache, environment.names);
  }

  void enter_main(const std::string& path, FileContents contents) {
    StoredFile* file = finder_.store(path, std::move(contents), Loc::None);
    if (file->text.find_first_not_of(" \t\n") == std::string_view::npos)
      diagnostics_.fatal({Loc::None, DiagnosticId::Preprocessor}, "the file is empty");
    enter(path, file, Loc::None);
    output_.tokens.reserve(size32(file->text) / 3);
  }

  // Each definition is lexed as a single line, so that no value can start another directive.
  void define_from_command_line(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    const bool undefines = text.starts_with('-');
    const size_t equals = text.find('=');
    if (undefines) text.erase(0, 1);
    if (!undefines && equals != std::string::npos) text[equals] = ' ';
    const SourceFile& source = environment_.sources.add_file(
        "<command line>", environment_.sources.store_text(std::move(text)), Loc::None);
    Lexer lexer(source.text, source.start, environment_.names, diagnostics_);
    read_line(lexer);
    undefines ? macros_.undefine(line_, source.start) : macros_.define(line_, source.start);
  }

  Output run() {
    Tokens& out = output_.tokens;
    for (bool after_line_end = false;;) {
      OpenFile& file = files_.back();
      const size_t before = out.size();
      Token token = file.lexer.read_plain(out, macros_, file.at_line_start);
      file.items += static_cast<u32>(out.size() - before);
      if (after_line_end) (out.size() > before ? out[before] : token).after_space = true;
      after_line_end = true;
      if (token.is(TokenKind::Hash) && file.at_line_start) {
        directive(token.loc);
      } else if (token.is(TokenKind::End)) {
        if (!leave_file()) break;
      } else {
        if (out.size() >= limits::kTokens) expander_.count_tokens(out.size() + 1, token.loc);
        file.at_line_start = after_line_end = false;
        ++file.items;
        expander_.expand(token, out);
      }
    }
    out.push_back({TokenKind::End, lexer().loc()});
    return std::move(output_);
  }

  Token next_token() override {
    for (bool after_line_end = false;; after_line_end = true) {
      OpenFile& file = files_.back();
      Token token = file.lexer.next();
      if (token.is(TokenKind::Newline)) {
        file.at_line_start = true;
      } else if (token.is(TokenKind::Hash) && file.at_line_start) {
        directive(token.loc);
      } else if (token.is(TokenKind::End)) {
        if (!leave_file()) return token;
      } else {
        file.at_line_start = false;
        ++file.items;
        token.after_space = token.after_space || after_line_end;
        return token;
      }
    }
  }

  u32 include_level() const override { return size32(files_) - 1; }

  bool has_include(std::string_view header, Loc loc) override {
    return finder_.find(header, open_paths_, loc).file != nullptr;
  }

  void pragma(std::string_view quoted, Loc loc) override {
    std::string text = "pragma ";
    for (size_t at = 1; at + 1 < quoted.size(); ++at) {
      if (quoted[at] == '\\' && (quoted[at + 1] == '"' || quoted[at + 1] == '\\')) ++at;
      text += quoted[at];
    }
    expander_.count_tokens(text.size(), loc);
    const SourceFile& source =
        environment_.sources.add_file("<_Pragma>", environment_.sources.store_text(std::move(text)),
                                      environment_.sources.file_loc(loc));
    Lexer lexer(source.text, source.start, environment_.names, diagnostics_);
    read_line(lexer);
    for (Token& token : line_) token.loc = loc;
    pass_to_dialect(false);
  }

 private:
  struct OpenFile {
    Lexer lexer;
    const SourceFile* source;
    StoredFile* stored;
    size_t outer_conditionals;  // the size of `conditionals_` when the file was entered
    bool at_line_start = true;
    u32 items = 0;  // the number of tokens and directives so far
    // The file has an include guard if it starts with `#ifndef guard`, and nothing follows the
    // matching #endif.
    Name guard = Name::None;
    u32 items_after_guard = 0;  // the value of `items` at that #endif
  };
  struct Conditional {
    Loc loc;
    bool taken = false;
    bool had_else = false;
  };

  Lexer& lexer() { return files_.back().lexer; }
  std::string_view text(const Token& token) const { return spelling(token, environment_.names); }

  void enter(std::string path, StoredFile* file, Loc included_at) {
    const SourceFile& source =
        environment_.sources.add_file(std::move(path), file->text, included_at);
    files_.push_back({{source.text, source.start, environment_.names, diagnostics_},
                      &source,
                      file,
                      conditionals_.size()});
    open_paths_.emplace_back(source.path);
    if (file->cached != nullptr) lexer().use(file->cached, &*cached_names_);
  }

  bool leave_file() {
    const OpenFile& file = files_.back();
    if (conditionals_.size() > file.outer_conditionals)
      diagnostics_.fatal({conditionals_.back().loc, DiagnosticId::Preprocessor},
                         "this conditional has no #endif");
    if (file.items == file.items_after_guard) file.stored->guard = file.guard;
    if (files_.size() == 1) return false;
    files_.pop_back();
    open_paths_.pop_back();
    return true;
  }

  void read_line(Lexer& from) {
    from.read_line(line_);
    if (!line_.empty()) expander_.count_tokens(line_.size(), line_[0].loc);
  }

  std::span<const Token> read_expanded_line(bool is_condition) {
    read_line(lexer());
    expanded_.clear();
    expander_.expand_list(line_, expanded_, is_condition);
    return expanded_;
  }

  void expect_nothing_more(std::span<const Token> rest, std::string_view directive) {
    if (!rest.empty())
      diagnostics_.error({rest[0].loc, DiagnosticId::Preprocessor}, "unexpected text after #{}",
                         directive);
  }

  void report_extra_tokens(std::span<const Token> rest, std::string_view directive) {
    if (rest.empty()) return;
    environment_.dialect.rejects_extra_tokens()
        ? expect_nothing_more(rest, directive)
        : warn("extra-tokens", rest[0].loc, formatted("unexpected text after #{}", directive));
  }

  // `name` is the warning's name in DXC. GLSL's warnings have no names.
  void warn(std::string_view name, Loc loc, std::string_view text) {
    follows_clang_ ? diagnostics_.named_warning(name, loc, "{}", text)
                   : diagnostics_.warning({loc, DiagnosticId::Preprocessor}, "{}", text);
  }

  void finish_line(std::string_view directive) {
    read_line(lexer());
    report_extra_tokens(line_, directive);
  }

  void directive(Loc loc) {
    const Token name = lexer().next();
    if (name.kind <= TokenKind::Newline) return;
    const bool is_first = ++files_.back().items == 1 && files_.size() == 1;
    const std::string_view word = text(name);
    if (word == "define" || word == "undef") {
      read_line(lexer());
      word == "define" ? macros_.define(line_, loc) : macros_.undefine(line_, loc);
    } else if (word == "if" || word == "ifdef" || word == "ifndef") {
      conditionals_.push_back({loc});
      conditionals_.back().taken = evaluate_condition(word, loc);
      if (!conditionals_.back().taken) skip_branches();
    } else if (word == "elif" || word == "else" || word == "endif") {
      if (conditionals_.size() == files_.back().outer_conditionals)
        diagnostics_.fatal({loc, DiagnosticId::Preprocessor}, "#{} without #if", word);
      if (!next_branch(word, loc)) skip_branches();
    } else if (word == "include") {
      include(loc);
    } else if (word == "line") {
      set_line(read_expanded_line(false), loc);
    } else if (word == "error") {
      diagnostics_.error({loc, DiagnosticId::Preprocessor}, "#error {}", lexer().take_line());
    } else if (word == "warning") {
      warn("#warnings", loc, formatted("#warning {}", lexer().take_line()));
    } else {
      read_line(lexer());
      line_.insert(line_.begin(), name);
      // The output of other preprocessors has line markers such as `# 12 "a.h" 2`.
      name.is(TokenKind::Number) && follows_clang_
          ? set_line(std::span(line_).first(std::min<size_t>(line_.size(), 2)), loc)
          : pass_to_dialect(is_first);
    }
  }

  // Offers the directive in `line_`, which C does not have, to the dialect.
  void pass_to_dialect(bool is_first) {
    const Token name = line_[0];
    if (text(name) == "pragma") {
      if (line_.size() >= 2 && text(line_[1]) == "once" && (line_.size() == 2 || follows_clang_)) {
        files_.back().stored->once = true;
        return;
      }
      environment_.dialect.read_pragma(line_, diagnostics_);
    }
    if (environment_.dialect.accepts_directive(line_, is_first))
      return output_.directives.push_back({size32(output_.tokens), line_});
    SpellingSuggestion suggestion(text(name));
    for (const char* known : {"define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif",
                              "include", "pragma", "extension", "version"})
      suggestion.offer(known);
    diagnostics_.error({name.loc, DiagnosticId::Preprocessor}, "unknown directive '#{}'{}",
                       text(name), suggestion.hint());
    if (!suggestion.best().empty())
      diagnostics_.fix_by_replacing({name.loc, name.loc}, suggestion.best());
  }

  bool evaluate_condition(std::string_view directive, Loc loc) {
    if (directive == "if" || directive == "elif") {
      std::span<const Token> rest = read_expanded_line(true);
      const bool holds = evaluate_expression(environment_, rest, loc) != 0;
      expect_nothing_more(rest, directive);
      return holds;
    }
    read_line(lexer());
    if (line_.empty() || !line_[0].is(TokenKind::Identifier)) {
      diagnostics_.error({loc, DiagnosticId::Preprocessor}, "#{} needs the name of a macro",
                         directive);
      return false;
    }
    report_extra_tokens(std::span(line_).subspan(1), directive);
    if (directive == "ifndef" && files_.back().items == 1) files_.back().guard = line_[0].name;
    return (macros_.find(line_[0].name) != nullptr) == (directive == "ifdef");
  }

  // Handles #elif, #else or #endif, and tells whether what follows is compiled.
  bool next_branch(std::string_view directive, Loc loc) {
    OpenFile& file = files_.back();
    if (conditionals_.size() == file.outer_conditionals + 1 && file.items_after_guard == 0) {
      file.items_after_guard = file.items;
      if (directive != "endif") file.guard = Name::None;
    }
    if (directive == "endif") {
      conditionals_.pop_back();
      finish_line(directive);
      return true;
    }
    Conditional& conditional = conditionals_.back();
    if (conditional.had_else)
      diagnostics_.error({loc, DiagnosticId::Preprocessor}, "#{} after #else", directive);
    if (directive == "else") {
      conditional.had_else = true;
      finish_line(directive);
      return !std::exchange(conditional.taken, true);
    }
    if (!conditional.taken) return conditional.taken = evaluate_condition(directive, loc);
    lexer().skip_line();
    return false;
  }

  void skip_branches() {
    for (std::string_view word; !(word = lexer().skip_branch(!follows_clang_)).empty();) {
      if (next_branch(word, Loc{raw(lexer().loc()) - size32(word)})) return;
    }
  }

  std::string read_header_name(Loc loc) {
    std::string header(lexer().take_header_name());
    if (!header.empty()) {
      finish_line("include");
      return header;
    }
    for (const Token& token : read_expanded_line(false)) header += text(token);
    const bool delimited = header.size() >= 2 && header.back() == (header[0] == '<' ? '>' : '"') &&
                           (header[0] == '<' || header[0] == '"');
    if (!delimited)
      diagnostics_.fatal({loc, DiagnosticId::Preprocessor},
                         "expected \"file\" or <file> after #include");
    return header;
  }

  void include(Loc loc) {
    FoundFile found = finder_.find(read_header_name(loc), open_paths_, loc);
    if (found.file == nullptr)
      diagnostics_.fatal({loc, DiagnosticId::MissingInclude}, "cannot find included file {}",
                         found.path);
    if (found.file->once ||
        (found.file->guard != Name::None && macros_.find(found.file->guard) != nullptr))
      return;
    if (files_.size() > limits::kIncludeDepth) {
      diagnostics_.fatal({loc, DiagnosticId::Limit},
                         "includes are nested more than {} deep; does '{}' include itself?",
                         limits::kIncludeDepth, found.path);
    }
    if (environment_.sources.file_count() > limits::kInclusions ||
        found.file->text.size() + environment_.sources.bytes_included() > limits::kSourceBytes) {
      diagnostics_.fatal({loc, DiagnosticId::Limit}, "more than {} files or {} MiB are included",
                         limits::kInclusions, limits::kSourceBytes >> 20);
    }
    // Headers can be far larger than the main file, so the buffers are grown ahead of time. That is
    // cheap, since untouched pages cost nothing.
    constexpr u32 kManyTokens = 1 << 17, kManyNames = 2048;
    if (environment_.sources.bytes_included() + found.file->text.size() > kManyTokens / 8) {
      output_.tokens.reserve(kManyTokens);
      environment_.names.reserve(kManyNames);
    }
    enter(std::move(found.path), found.file, loc);
  }

  void set_line(std::span<const Token> rest, Loc loc) {
    const i64 line = evaluate_expression(environment_, rest, loc) +
                     (environment_.dialect.line_directive_numbers_own_line() ? 1 : 0);
    std::string path;
    if (!rest.empty() && rest[0].is(TokenKind::String)) {
      path = text(rest[0]).substr(1, text(rest[0]).size() - 2);
      rest = rest.subspan(1);
    } else if (!rest.empty()) {
      path = std::to_string(evaluate_expression(environment_, rest, loc));
    }
    follows_clang_ ? report_extra_tokens(rest, "line") : expect_nothing_more(rest, "line");
    if (line < 0 || line > INT32_MAX)
      return diagnostics_.error({loc, DiagnosticId::Preprocessor},
                                "the line number is out of range");
    environment_.sources.add_line_directive(lexer().loc(), static_cast<u32>(line), path);
  }

  const Environment& environment_;
  Diagnostics& diagnostics_;
  bool follows_clang_;
  Output output_;
  MacroTable macros_;
  Expander expander_;
  IncludeFinder finder_;
  std::optional<CachedNames> cached_names_;
  std::vector<OpenFile> files_;
  std::vector<std::string_view> open_paths_;  // of `files_`
  std::vector<Conditional> conditionals_;
  std::vector<Token> line_;
  Tokens expanded_;
};

}  // namespace

Output preprocess(const Environment& environment, const Options& options, const std::string& path,
                  FileContents contents, std::vector<std::string>& included_paths) {
  Preprocessor preprocessor(environment, options, included_paths);
  preprocessor.enter_main(path, std::move(contents));
  for (const std::string& macro : options.macros) preprocessor.define_from_command_line(macro);
  return preprocessor.run();
}

}  // namespace shale::pp
