// The table of flags. Parsing, suggestions, help, the man page, the shells' completions and the
// flags that diagnostics name all come from its rows, which are in options/flags/. This row
//
//   {"--invert-y --iy", kNoValue, kGlslang, "negate the y of the position", invert_y}
//
// makes `shale glslang` call invert_y for either spelling, and list both in its help. The table is
// constant data, so no code runs for it at start-up.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "options/command.h"
#include "source/settings.h"

namespace shale::options {

struct Parser;

// Where a flag's value stands. Wherever a space is shown, the flag and the value may be two
// arguments or one.
enum class ValueForm : u8 {
  None,
  Equals,    // --emit=glsl or --emit glsl
  Separate,  // parsed like Equals, but the help shows the form with a space
  Joined,    // -Iinclude or -I include
  Attached,  // -Wconversion, and never the next argument
  Optional,  // --driver or --driver=NAME, and never the next argument
  Words,     // the flag's action takes the arguments that follow
};

struct FlagValue {
  ValueForm form = ValueForm::None;
  std::string_view placeholder = {};  // for the help: "FILE", or the choices, as in "text|json"
};

// The inputs on which a flag has an effect. It is an error if the command has no such input.
enum class ActsOn : u8 { Anything, Source, Hlsl };

// Removes the first of the space-separated `spellings`, and returns it.
constexpr std::string_view take_spelling(std::string_view& spellings) {
  const std::string_view first = spellings.substr(0, spellings.find(' '));
  spellings.remove_prefix(std::min(first.size() + 1, spellings.size()));
  return first;
}

// Hashes the letter after a flag's "-", "--" or "-f" to one bit. A search compares this bit with
// Flag::initials, and so skips most rows without comparing strings.
constexpr u64 initial_of(std::string_view word) {
  const size_t at = word.starts_with("--") || word.starts_with("-f") ? 2 : 1;
  return at < word.size() ? u64{1} << (word[at] & 63) : 0;
}

struct Flag {
  using Action = void (*)(Parser&);

  constexpr Flag(std::string_view names, FlagValue kind, Commands takers, std::string_view text,
                 Action effect, ActsOn inputs = ActsOn::Anything)
      : commands(takers),
        acts_on(inputs),
        spellings(names),
        value(kind),
        help(text),
        action(effect) {
    while (!names.empty()) initials |= initial_of(take_spelling(names));
  }
  constexpr Flag(std::string_view names, FlagValue kind, Commands takers, std::string_view text,
                 Action effect, Setting changed, ActsOn inputs = ActsOn::Anything)
      : Flag(names, kind, takers, text, effect, inputs) {
    setting = changed;
  }

  constexpr bool is_for(Command command) const { return (commands & only(command)) != 0; }
  // A row without an action is a flag of glslc, glslang or DXC that shale knows but does not
  // support.
  constexpr bool is_refused() const { return action == nullptr; }

  u64 initials = 0;
  Commands commands;
  ActsOn acts_on;
  std::optional<Setting> setting;  // diagnostics about this setting name the first spelling
  std::string_view spellings;      // separated by spaces
  FlagValue value;
  std::string_view help;
  Action action;
};

// The rows under one heading of the help.
struct FlagSection {
  std::string_view title;
  std::span<const Flag> flags;
};

// The whole table, in the order in which it is shown and searched.
std::span<const FlagSection* const> flag_sections();

struct FlagMatch {
  const Flag* flag;
  std::string_view spelling;
};

// Finds the first row that matches the argument `word` and belongs to one of `commands`. The
// argument may hold a value too.
std::optional<FlagMatch> find_flag(Commands commands, std::string_view word);

// Gives the function that spells a setting as this command's flag. If the command has no flag for
// the setting, the function returns another command's flag.
SettingSpeller speller_of(Command command);

}  // namespace shale::options
