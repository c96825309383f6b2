#include "source/warning_rules.h"

#include <algorithm>
#include <array>

namespace shale {
namespace {

struct NamedWarning {
  std::string_view name;
  std::array<std::string_view, 2> groups = {};  // other names that select it
  bool is_error_by_default = false;
};

// The first row stands for the warnings that have no name.
constexpr NamedWarning kNamedWarnings[] = {{""},
                                           {"#pragma-messages"},
                                           {"#warnings"},
                                           {"builtin-macro-redefined"},
                                           {"conversion", {"non-gcc"}},
                                           {"effects-syntax"},
                                           {"extra-tokens", {"endif-labels"}},
                                           {"ignored-attributes", {"attributes"}},
                                           {"ignored-pragmas", {"pragmas"}},
                                           {"macro-redefined"},
                                           {"return-type", {"all", "most"}, true},
                                           {"uninitialized", {"all", "most"}},
                                           {"unknown-attributes", {"attributes"}},
                                           {"unknown-warning-option"},
                                           {"vk-ignored-features"}};

bool is_selected_by(const NamedWarning& warning, std::string_view name) {
  return !name.empty() && (name == "everything" || name == warning.name ||
                           std::ranges::count(warning.groups, name) != 0);
}

WarningRules::Setting default_setting(const NamedWarning& warning) {
  return {warning.is_error_by_default ? WarningRules::Level::Error : WarningRules::Level::Warning};
}

// The locations of each #include and each macro use that lead to `loc`, from the main file inwards.
// Comparing two such paths lexicographically tells which comes first in the preprocessed source.
std::vector<Loc> inclusion_path(const SourceManager& sources, Loc loc) {
  std::vector<Loc> path;
  for (loc = sources.without_calls(loc); loc != Loc::None;
       loc = SourceManager::in_macro(loc) ? sources.expansion_of(loc).use
                                          : sources.file_of(loc).included_at)
    path.push_back(loc);
  std::ranges::reverse(path);
  return path;
}

}  // namespace

bool is_warning_name(std::string_view name) {
  return std::ranges::any_of(kNamedWarnings,
                             [&](const NamedWarning& each) { return is_selected_by(each, name); });
}

void WarningRules::apply_flags(std::span<const WarningRequest> flags) {
  if (flags.empty()) return;
  Settings settings = from_flags();
  for (const WarningRequest& flag : flags) apply(flag, settings);
  flags_ = std::move(settings);
}

void WarningRules::apply_pragma(Loc loc, const WarningRequest& request) {
  Settings settings = latest();
  apply(request, settings);
  changes_.push_back({loc, std::move(settings)});
}

void WarningRules::push() { pushed_.push_back(latest()); }

bool WarningRules::pop(Loc loc) {
  if (pushed_.empty()) return false;
  changes_.push_back({loc, std::move(pushed_.back())});
  pushed_.pop_back();
  return true;
}

WarningRules::Setting WarningRules::setting_at(std::string_view name, Loc loc) const {
  const NamedWarning* found = std::ranges::find(kNamedWarnings, name, &NamedWarning::name);
  const size_t row = static_cast<size_t>(found - kNamedWarnings) % std::size(kNamedWarnings);
  if (!changes_.empty()) {
    const std::vector<Loc> place = inclusion_path(sources_, loc);
    const auto later = std::ranges::partition_point(changes_, [&](const Change& change) {
      return !std::ranges::lexicographical_compare(place, inclusion_path(sources_, change.loc));
    });
    if (later != changes_.begin()) return (later - 1)->settings[row];
  }
  return flags_.empty() ? default_setting(kNamedWarnings[row]) : flags_[row];
}

WarningRules::Settings WarningRules::from_flags() const {
  if (!flags_.empty()) return flags_;
  Settings defaults;
  for (const NamedWarning& warning : kNamedWarnings) defaults.push_back(default_setting(warning));
  return defaults;
}

void WarningRules::apply(const WarningRequest& request, Settings& settings) const {
  using Action = WarningRequest::Action;
  for (size_t row = 0; row < settings.size(); ++row) {
    if (!is_selected_by(kNamedWarnings[row], request.name)) continue;
    Setting& setting = settings[row];
    switch (request.action) {
      case Action::Ignore: setting.level = Level::Ignored; break;
      case Action::Enable: setting.level = std::max(setting.level, Level::Warning); break;
      case Action::MakeError: setting.level = Level::Error; break;
      case Action::NeverError: setting = {std::min(setting.level, Level::Warning), true}; break;
      case Action::Warn: setting = {std::max(setting.level, Level::Warning), true}; break;
      case Action::Restore: setting = from_flags()[row]; break;
    }
  }
}

}  // namespace shale
