#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/attributes.h"
#include "base/limits.h"
#include "base/text.h"
#include "source/diagnostic_ids.h"
#include "source/settings.h"
#include "source/source_manager.h"
#include "source/warning_rules.h"

namespace shale {

enum class Severity : u8 { Note, Warning, Error, Remark };

// From the start of the token at `first` to the end of the token at `last`.
struct SourceRange {
  Loc first = Loc::None;
  Loc last = Loc::None;
};

// What a diagnostic is about. A plain location stands for the one token there.
struct DiagnosticSite {
  DiagnosticSite(Loc caret, DiagnosticId kind = DiagnosticId::Semantic, SourceRange extent = {})
      : loc(caret), range(extent), id(kind) {}

  Loc loc;  // of the caret
  SourceRange range;
  DiagnosticId id;
};

// A range of one file in lines and byte columns, both counted from 1. The end is just past the last
// byte.
struct TextRange {
  u32 line = 0, column = 0;
  u32 end_line = 0, end_column = 0;
};

// A fix-it: an edit that corrects the error, in the same file as its diagnostic.
struct Fix {
  TextRange range;
  std::string replacement;
};

// A message and its position. It owns its strings, so it can outlive the compile.
struct Message {
  Severity severity = Severity::Error;
  std::string text;
  std::string path;
  u32 line = 0;  // 0 when it is about the whole file
  u32 column = 0;
  std::string excerpt;  // the part of the source line around the position
  size_t caret = 0;     // an offset into `excerpt`
};

// An error, a warning or a remark, with its notes.
struct Diagnostic {
  Message message;
  std::vector<Message> included_from;  // the #include lines that lead here, outermost first
  std::vector<Message> notes;          // the macros that were expanded, then explanations
  std::string_view topic = {};         // of a remark, such as "unroll"
  bool is_missed = false;              // the remark is about an optimization that was not done
  std::string_view warning_name = {};  // the name that flags and pragmas use for it
  DiagnosticId id = DiagnosticId::Semantic;
  TextRange range = {};  // all 0 when it is about the whole file
  std::optional<Fix> fix = {};
};

// Thrown once a compile cannot go on. Its cause has been reported.
struct CompileStopped {};

enum class WarningPolicy : u8 { Report, Ignore, MakeErrors };

// Collects the diagnostics of one compile. It throws CompileStopped after too many errors.
class Diagnostics {
 public:
  Diagnostics(const SourceManager& sources, std::string main_path, WarningPolicy policy,
              std::span<const WarningRequest> flags = {}, SettingSpeller speller = unnamed_setting)
      : sources_(sources),
        main_path_(std::move(main_path)),
        policy_(policy),
        rules_(sources),
        speller_(speller) {
    rules_.apply_flags(flags);
  }

  template <class... Args>
  void error(DiagnosticSite site, fmt::format_string<Args...> pattern, Args&&... arguments) {
    report(Severity::Error, site, pattern, fmt::make_format_args(arguments...));
  }
  template <class... Args>
  void warning(DiagnosticSite site, fmt::format_string<Args...> pattern, Args&&... arguments) {
    report(Severity::Warning, site, pattern, fmt::make_format_args(arguments...));
  }
  // A warning that flags and pragmas can control. `name` must be a string literal that has a row in
  // warning_rules.cpp.
  template <class... Args>
  void named_warning(std::string_view name, DiagnosticSite site,
                     fmt::format_string<Args...> pattern, Args&&... arguments) {
    report(Severity::Warning, site, pattern, fmt::make_format_args(arguments...), name);
  }
  WarningRules& warning_rules() { return rules_; }
  // Warns of invalid code that some drivers accept.
  void portability(Loc loc, std::string_view fault, std::string_view fix) {
    warning(loc, "{}, and only some drivers let that pass; {}", fault, fix);
  }
  // Adds a note to the last error or warning.
  template <class... Args>
  void note(DiagnosticSite site, fmt::format_string<Args...> pattern, Args&&... arguments) {
    report(Severity::Note, site, pattern, fmt::make_format_args(arguments...));
  }
  template <class... Args>
  [[noreturn]] void fatal(DiagnosticSite site, fmt::format_string<Args...> pattern,
                          Args&&... arguments) {
    report(Severity::Error, site, pattern, fmt::make_format_args(arguments...));
    throw CompileStopped{};
  }

  // Attach a fix to the last error or warning. A fix inside a macro's expansion is dropped.
  void fix_by_replacing(SourceRange tokens, std::string replacement);
  void fix_by_inserting_after(Loc token, std::string text);
  // The flag by which the user can change `setting`.
  std::string_view flag_for(Setting setting) const { return speller_(setting); }

  // Reports what the optimizer did or missed. A repeat of the same text at the same location is
  // dropped, since each inlined copy of a function would give one.
  void remark(Loc loc, std::string_view topic, bool is_missed, std::string_view text);
  u32 line_of(Loc loc) const { return loc == Loc::None ? 0 : sources_.position(loc).line; }

  u32 error_count() const { return error_count_; }
  // Allows at most `more` further errors before the compile stops.
  void stop_after_errors(u32 more) { error_limit_ = std::min(error_limit_, error_count_ + more); }
  size_t count() const { return list_.size(); }
  // A checkpoint for `return_to`.
  struct Mark {
    size_t count;
    u32 error_count, error_limit;
  };
  Mark mark() const { return {list_.size(), error_count_, error_limit_}; }
  // Drops the diagnostics since `mark`, before the work that gave them is done again.
  void return_to(Mark mark) {
    list_.resize(mark.count);
    error_count_ = mark.error_count;
    error_limit_ = mark.error_limit;
    remarks_.clear();
  }
  std::vector<Diagnostic> take() { return std::move(list_); }

 private:
  SHALE_COLD void report(Severity severity, DiagnosticSite site, fmt::string_view pattern,
                         fmt::format_args arguments, std::string_view warning_name = {});
  // The severity after flags and pragmas are applied; none if they suppress the warning.
  std::optional<Severity> severity_of_warning(std::string_view name, Loc loc) const;
  Message locate(Severity severity, Loc loc, std::string text) const;
  TextRange text_range(SourceRange tokens) const;
  bool can_fix(SourceRange tokens) const;
  // Adds the backtrace of `loc`: the macro expansions and the #include lines that lead to it.
  void add_backtrace(Diagnostic& diagnostic, Loc loc) const;

  const SourceManager& sources_;
  std::string main_path_;
  WarningPolicy policy_;
  WarningRules rules_;
  SettingSpeller speller_;
  std::vector<Diagnostic> list_;
  std::set<std::pair<Loc, std::string>> remarks_;
  u32 error_count_ = 0;
  u32 error_limit_ = limits::kErrors;
  bool dropped_last_ = false;
};

// How a position is printed: `a.hlsl:3:7`, `a.hlsl(3,7)` or `a.hlsl +3:7`.
enum class PlaceFormat : u8 { Clang, Msvc, Vi };

// Formats a diagnostic for a terminal: position, message, source line and caret, then the notes.
std::string render(const Diagnostic& diagnostic, bool colour,
                   PlaceFormat format = PlaceFormat::Clang);
const char* severity_name(Severity severity);

}  // namespace shale
