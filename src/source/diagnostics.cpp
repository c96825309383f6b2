#include "source/diagnostics.h"

#include <algorithm>

namespace shale {
namespace {

bool is_word_byte(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
         (c & 0x80) != 0;
}

// The length of the token that `text` starts with. Tokens do not keep their lengths, since only
// messages need them.
u32 token_length(std::string_view text) {
  if (text.empty()) return 0;
  size_t end = 1;
  const auto is_digit_at = [&](size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
  };
  const bool is_number = is_digit_at(0) || (text[0] == '.' && is_digit_at(1));
  if (text[0] == '"') {
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    ++end;
  } else if (is_number || is_word_byte(text[0])) {
    const bool is_decimal = is_number && !text.starts_with("0x") && !text.starts_with("0X");
    for (; end < text.size(); ++end) {
      const char c = text[end];
      const bool is_exponent_sign = (c == '+' || c == '-') && (text[end - 1] | 0x20) == 'e';
      if (!is_word_byte(c) && !(is_decimal && (c == '.' || is_exponent_sign))) break;
    }
  } else {
    for (const std::string_view punctuator :
         {"<<=", ">>=", "...", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^",
          "++",  "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::", "##"}) {
      if (text.starts_with(punctuator)) return size32(punctuator);
    }
  }
  return static_cast<u32>(std::min(end, text.size()));
}

}  // namespace

std::string_view name_of(DiagnosticId id) {
  switch (id) {
    case DiagnosticId::Semantic: return "semantic";
    case DiagnosticId::Preprocessor: return "preprocessor";
    case DiagnosticId::MissingInclude: return "missing-include";
    case DiagnosticId::Syntax: return "syntax";
    case DiagnosticId::Undeclared: return "undeclared";
    case DiagnosticId::Redefinition: return "redefinition";
    case DiagnosticId::TypeMismatch: return "type-mismatch";
    case DiagnosticId::NoMatchingCall: return "no-matching-call";
    case DiagnosticId::NeedsExtension: return "needs-extension";
    case DiagnosticId::EntryPoint: return "entry-point";
    case DiagnosticId::Interface: return "interface";
    case DiagnosticId::InvalidModule: return "invalid-module";
    case DiagnosticId::Target: return "target";
    case DiagnosticId::Unsupported: return "unsupported";
    case DiagnosticId::Limit: return "limit";
    case DiagnosticId::Usage: return "usage";
  }
  return {};
}

void Diagnostics::report(Severity severity, DiagnosticSite site, fmt::string_view pattern,
                         fmt::format_args arguments, std::string_view warning_name) {
  constexpr size_t kMostWarnings = 1000;
  const Loc loc = site.loc;
  if (severity == Severity::Note) {
    if (dropped_last_ || list_.empty()) return;
    Message note = locate(severity, loc, format_erased(pattern, arguments));
    if (loc == Loc::None) note.path.clear();
    list_.back().notes.push_back(std::move(note));
    return;
  }
  const std::optional<Severity> shown =
      severity == Severity::Warning ? severity_of_warning(warning_name, loc) : severity;
  dropped_last_ = !shown || (shown == Severity::Warning && list_.size() >= kMostWarnings);
  if (dropped_last_) return;
  severity = *shown;
  Diagnostic& diagnostic = list_.emplace_back();
  if (severity == Severity::Error && ++error_count_ > error_limit_) {
    diagnostic.message = locate(severity, Loc::None, "there are more errors; stopping here");
    diagnostic.id = DiagnosticId::Limit;
    throw CompileStopped{};
  }
  diagnostic.message = locate(severity, loc, format_erased(pattern, arguments));
  diagnostic.warning_name = warning_name;
  diagnostic.id = site.id;
  if (loc == Loc::None) return;
  diagnostic.range = text_range(site.range.first == Loc::None ? SourceRange{loc, loc} : site.range);
  // A range that begins in one file and ends in another shrinks to the caret's token.
  if (diagnostic.range.line == 0) diagnostic.range = text_range({loc, loc});
  add_backtrace(diagnostic, loc);
}

// Within a macro's expansion, the range is that of the macro's name where it was used.
TextRange Diagnostics::text_range(SourceRange tokens) const {
  const Loc first = sources_.file_loc(tokens.first), last = sources_.file_loc(tokens.last);
  if (last < first || &sources_.file_of(first) != &sources_.file_of(last)) return {};
  const Position start = sources_.position(first), end = sources_.position(last);
  const std::string_view rest = sources_.line_text(last).substr(end.column - 1);
  return {start.line, start.column, end.line, end.column + token_length(rest)};
}

bool Diagnostics::can_fix(SourceRange tokens) const {
  return !dropped_last_ && !list_.empty() && tokens.first != Loc::None &&
         !SourceManager::in_macro(tokens.first) && !SourceManager::in_macro(tokens.last) &&
         sources_.position(tokens.first).path == list_.back().message.path &&
         text_range(tokens).line != 0;
}

void Diagnostics::fix_by_replacing(SourceRange tokens, std::string replacement) {
  if (can_fix(tokens)) list_.back().fix = {text_range(tokens), std::move(replacement)};
}

void Diagnostics::fix_by_inserting_after(Loc token, std::string text) {
  if (!can_fix({token, token})) return;
  const TextRange range = text_range({token, token});
  list_.back().fix = {{range.end_line, range.end_column, range.end_line, range.end_column},
                      std::move(text)};
}

std::optional<Severity> Diagnostics::severity_of_warning(std::string_view name, Loc loc) const {
  const auto [level, resists_werror] = rules_.setting_at(name, loc);
  if (level == WarningRules::Level::Error) return Severity::Error;
  if (level == WarningRules::Level::Ignored || policy_ == WarningPolicy::Ignore)
    return std::nullopt;
  return policy_ == WarningPolicy::MakeErrors && !resists_werror ? Severity::Error
                                                                 : Severity::Warning;
}

void Diagnostics::remark(Loc loc, std::string_view topic, bool is_missed, std::string_view text) {
  dropped_last_ = !remarks_.emplace(sources_.without_calls(loc), text).second;
  if (dropped_last_) return;
  report(Severity::Remark, loc, "{}", fmt::make_format_args(text));
  list_.back().topic = topic;
  list_.back().is_missed = is_missed;
}

Message Diagnostics::locate(Severity severity, Loc loc, std::string text) const {
  if (loc == Loc::None) return {severity, std::move(text), main_path_, 0, 0, {}};
  const Position position = sources_.position(loc);
  constexpr size_t kContext = 100;
  const size_t caret = std::min<size_t>(position.column - 1, kContext);
  const std::string_view excerpt = sources_.line_text(sources_.file_loc(loc))
                                       .substr(position.column - 1 - caret, caret + kContext);
  return {severity,      std::move(text), std::string(position.path),
          position.line, position.column, std::string(excerpt),
          caret};
}

void Diagnostics::add_backtrace(Diagnostic& diagnostic, Loc loc) const {
  constexpr size_t kMostMacros = 8;
  for (loc = sources_.without_calls(loc); SourceManager::in_macro(loc);
       loc = sources_.expansion_of(loc).use) {
    if (diagnostic.notes.size() == kMostMacros) continue;
    const MacroExpansion& expansion = sources_.expansion_of(loc);
    const Loc spelling = expansion.body + (raw(loc) - raw(expansion.start));
    diagnostic.notes.push_back(
        locate(Severity::Note, spelling, formatted("expanded from macro '{}'", expansion.name)));
  }
  while ((loc = sources_.file_of(loc).included_at) != Loc::None) {
    diagnostic.included_from.push_back(locate(Severity::Note, loc, {}));
  }
  std::reverse(diagnostic.notes.begin(), diagnostic.notes.end());
  std::reverse(diagnostic.included_from.begin(), diagnostic.included_from.end());
}

}  // namespace shale
