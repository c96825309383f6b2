#include "source/diagnostics.h"

#include <algorithm>

namespace shale {

void Diagnostics::report(Severity severity, Loc loc, fmt::string_view pattern,
                         fmt::format_args arguments, std::string_view warning_name) {
  constexpr size_t kMostWarnings = 1000;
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
    throw CompileStopped{};
  }
  diagnostic.message = locate(severity, loc, format_erased(pattern, arguments));
  diagnostic.warning_name = warning_name;
  if (loc != Loc::None) add_trails(diagnostic, loc);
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

void Diagnostics::add_trails(Diagnostic& diagnostic, Loc loc) const {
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
