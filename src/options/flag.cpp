#include "options/flag.h"

#include <array>
#include <utility>

#include "options/flags/sections.h"

namespace shale::options {
namespace {

// A command's own flags come first, so that they lead its help and win over a common flag with the
// same spelling or setting.
constexpr const FlagSection* kSections[] = {
    &kRunningFlags, &kAnalyzeFlags, &kBuildFlags,       &kSourceFlags,
    &kOutputFlags,  &kTargetFlags,  &kOptimizerFlags,   &kCheckingFlags,
    &kBindingFlags, &kHlslFlags,    &kHlslBindingFlags, &kHlslInterfaceFlags,
    &kMessageFlags, &kHelpFlags,    &kIgnoredFlags,     &kRefusedFlags};

// Whether a flag whose value has this form may be followed by `rest` within its argument.
bool may_follow_spelling(ValueForm form, std::string_view rest) {
  switch (form) {
    case ValueForm::None:
    case ValueForm::Words: return rest.empty();
    case ValueForm::Equals:
    case ValueForm::Separate:
    case ValueForm::Optional: return rest.empty() || rest[0] == '=' || rest[0] == ' ';
    case ValueForm::Joined: return true;
    case ValueForm::Attached: return !rest.empty();
  }
  return false;
}

std::string_view spell_setting(Command command, Setting setting) {
  const Flag* best = nullptr;
  for (const FlagSection* section : kSections) {
    for (const Flag& flag : section->flags) {
      if (flag.setting != setting) continue;
      const auto rank = [&](const Flag& each) {
        return each.is_for(command) ? 2 : each.is_for(Command::Compile) ? 1 : 0;
      };
      if (best == nullptr || rank(flag) > rank(*best)) best = &flag;
    }
  }
  if (best == nullptr) return unnamed_setting(setting);
  std::string_view spellings = best->spellings;
  return take_spelling(spellings);
}

// A SettingSpeller is a plain function, so each command needs one of its own.
template <size_t... Index>
constexpr auto make_spellers(std::index_sequence<Index...> /*commands*/) {
  return std::array<SettingSpeller, sizeof...(Index)>{
      [](Setting setting) { return spell_setting(Command{Index}, setting); }...};
}
constexpr auto kSpellers = make_spellers(std::make_index_sequence<raw(Command::Help) + 1>());

}  // namespace

std::span<const FlagSection* const> flag_sections() { return kSections; }

std::optional<FlagMatch> find_flag(Commands commands, std::string_view word) {
  const u64 initial = initial_of(word);
  for (const FlagSection* section : kSections) {
    for (const Flag& flag : section->flags) {
      if ((flag.initials & initial) == 0 || (flag.commands & commands) == 0) continue;
      for (std::string_view spellings = flag.spellings; !spellings.empty();) {
        const std::string_view spelling = take_spelling(spellings);
        if (word.starts_with(spelling) &&
            may_follow_spelling(flag.value.form, word.substr(spelling.size())))
          return FlagMatch{&flag, spelling};
      }
    }
  }
  return std::nullopt;
}

SettingSpeller speller_of(Command command) { return kSpellers[raw(command)]; }

}  // namespace shale::options
