#pragma once

#include <span>
#include <string>
#include <vector>

#include "source/source_manager.h"

namespace shale {

// What a flag or a pragma asks for one warning, or for a group of warnings.
struct WarningRequest {
  enum class Action : u8 {
    Ignore,      // -Wno-NAME
    Enable,      // -WNAME
    MakeError,   // -Werror=NAME
    NeverError,  // -Wno-error=NAME
    Warn,        // a pragma's `warning`, which enables it and exempts it from -Werror
    Restore,     // back to the command line's setting
  };

  Action action;
  std::string name;  // as DXC spells it, without the -W
};

// Whether any of shale's warnings has this name, or belongs to a group of this name.
bool is_warning_name(std::string_view name);

// Decides how severe each named warning is at each place in the source, by Clang's rules.
class WarningRules {
 public:
  enum class Level : u8 { Ignored, Warning, Error };
  struct Setting {
    Level level = Level::Warning;
    bool resists_werror = false;
  };

  explicit WarningRules(const SourceManager& sources) : sources_(sources) {}

  // Must be called before any pragma is applied.
  void apply_flags(std::span<const WarningRequest> flags);

  // Pragmas must come in the order of the source. Each applies from `loc` onwards.
  void apply_pragma(Loc loc, const WarningRequest& request);
  void push();
  bool pop(Loc loc);  // false if nothing was pushed

  // A warning that has no name is selected only by the group `everything`.
  Setting setting_at(std::string_view name, Loc loc) const;

 private:
  using Settings = std::vector<Setting>;  // one for each row of kNamedWarnings
  struct Change {
    Loc loc;
    Settings settings;
  };

  Settings from_flags() const;
  Settings latest() const { return changes_.empty() ? from_flags() : changes_.back().settings; }
  void apply(const WarningRequest& request, Settings& settings) const;

  const SourceManager& sources_;
  Settings flags_;  // empty if there is no flag
  std::vector<Change> changes_;
  std::vector<Settings> pushed_;
};

}  // namespace shale
