#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "front/common/pp/token.h"
#include "source/diagnostics.h"
#include "source/files.h"

// The preprocessor of both languages. It turns a file and its includes into one array of tokens.
namespace shale::pp {

// What a language adds to C's preprocessor.
class Dialect {
 public:
  virtual ~Dialect() = default;

  // Is called for each directive that C lacks, and each #pragma other than `once`. Tells whether
  // the language has it. `line` starts at the directive's name, and `is_first` says that only
  // comments precede the directive.
  virtual bool accepts_directive(std::span<const Token> line, bool is_first) = 0;
  // The value of a predefined macro, or nullopt. It is called at the first occurrence of each name
  // for which the quicker `may_be_predefined` is true.
  virtual std::optional<u32> predefined(std::string_view name) = 0;
  virtual bool may_be_predefined(std::string_view name) const = 0;
  // Why the macro may not be defined or undefined, or nullptr.
  virtual const char* why_reserved(std::string_view name) const = 0;
  // Whether an undefined name in an #if counts as 0, as in C. Otherwise it is an error.
  virtual bool undefined_name_is_zero() const = 0;
  // Whether the rules are those of GLSL ES, which lacks `#`, `##` and `?:`.
  virtual bool is_glsl_es() const { return false; }
  // Whether text after a directive such as #endif is an error, and not a warning.
  virtual bool rejects_extra_tokens() const { return is_glsl_es(); }
  // Whether redefining a macro differently is only a warning.
  virtual bool tolerates_nonportable() const { return false; }
  // Whether Clang's extensions are on, as in DXC: `true` in conditions,
  // `__COUNTER__`, `_Pragma`, `__has_include`, and includes searched beside every open file.
  virtual bool follows_clang() const { return false; }
  // The value of `test(name)`, where `test` is a macro such as `__has_feature`.
  virtual bool has_feature(std::string_view /*test*/, std::string_view /*name*/) const {
    return false;
  }
  // Is called as soon as a pragma is read, so that it can control the preprocessor's own warnings.
  virtual void read_pragma(std::span<const Token> /*line*/, Diagnostics& /*diagnostics*/) {}
  // Whether `#line n` gives the number n to the directive's own line. In C, n is the next line.
  virtual bool line_directive_numbers_own_line() const = 0;
  // Whether the operands of `##` are expanded first, which in C they are not.
  virtual bool expands_before_pasting() const { return false; }
  // The text of a header that comes with the compiler.
  virtual std::optional<std::string_view> supplied_header(std::string_view /*name*/) const {
    return std::nullopt;
  }
};

struct IncludeRequest {
  std::string name, includer;
  bool is_angled;
  size_t depth;  // 1 for what the main file includes
};
struct Included {
  std::string path;  // empty if the file was not found; `text` may then say why
  std::string text;
};

struct LexerCache;

struct Options {
  std::vector<std::string> include_directories;
  // Applied in order. "NAME=VALUE" or "NAME" defines a macro, and "-NAME" undefines it.
  std::vector<std::string> macros;
  FileReader read = read_file;
  // The library's include callback. If it is set, no folder is searched and no file is read.
  std::function<Included(const IncludeRequest&)> resolve;
  LexerCache* cache = nullptr;  // optional; shared by the compiles of one thread
};

// A directive that the dialect accepted. The parser acts on it when it reaches `position`.
struct Directive {
  u32 position;  // the index of the token that follows the directive
  std::vector<Token> line;
};

struct Output {
  Tokens tokens;  // the last is End
  std::vector<Directive> directives;
  bool line_paths_need_extension = false;  // in GLSL, `#line 1 "path"` needs an extension
};

struct Environment {
  SourceManager& sources;
  Interner& names;
  Diagnostics& diagnostics;
  Dialect& dialect;
};

// Preprocesses the file at `path`, whose bytes are `contents`. Each included file is appended to
// `included_paths` as it is read, so the list is up to date even if an error stops the compile.
Output preprocess(const Environment& environment, const Options& options, const std::string& path,
                  FileContents contents, std::vector<std::string>& included_paths);
// Writes the tokens back as source text that compiles to the same result.
std::string print(const Output& output, const SourceManager& sources, const Interner& names,
                  bool line_directive_numbers_own_line);

}  // namespace shale::pp
