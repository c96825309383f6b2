#include "options/parser.h"

#include <algorithm>

namespace shale::options {
namespace {

std::string_view without_leading_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

// `rest` is what follows the spelling in the flag's own argument.
std::string_view read_value(Parser& parser, ValueForm form, std::string_view rest) {
  if (form == ValueForm::None || form == ValueForm::Words ||
      (form == ValueForm::Optional && rest.empty()))
    return {};
  const bool has_equals =
      form != ValueForm::Joined && form != ValueForm::Attached && rest.starts_with('=');
  std::string_view value = has_equals ? rest.substr(1) : without_leading_spaces(rest);
  if (value.empty() && !has_equals) value = parser.take();
  if (value.empty()) throw UsageError{formatted("{} needs a value", parser.flag)};
  return value;
}

// Gives "; did you mean ...?" with the command's nearest flag, or nothing.
std::string suggest_flag(Command command, std::string_view name) {
  // Every short flag is near to many others that mean something else.
  constexpr size_t kShortestName = 4;
  if (name.size() < kShortestName) return "";
  SpellingSuggestion suggestion(name);
  for (const FlagSection* section : flag_sections()) {
    for (const Flag& flag : section->flags) {
      if (!flag.is_for(command) || flag.is_refused()) continue;
      for (std::string_view spellings = flag.spellings; !spellings.empty();) {
        const std::string_view spelling = take_spelling(spellings);
        if (spelling != name) suggestion.offer(spelling);
      }
    }
  }
  return suggestion.hint();
}

}  // namespace

std::string_view Parser::take() {
  if (unread.empty()) throw UsageError{formatted("{} needs a value", flag)};
  const std::string_view first = unread[0];
  unread = unread.subspan(1);
  return first;
}

bool Parser::apply_flag(std::string_view argument) {
  const std::optional<FlagMatch> match = find_flag(only(invocation.command), argument);
  if (!match) return false;
  const Flag& row = *match->flag;
  word = argument;
  flag = match->spelling;
  if (row.is_refused()) {
    const std::string_view peer = info(invocation.command).peer;
    throw UsageError{formatted("{}'s {} is not supported{}{}", peer.empty() ? "glslc" : peer, flag,
                               row.help.empty() ? "" : "; ", row.help)};
  }
  value = read_value(*this, row.value.form, argument.substr(flag.size()));
  if (row.acts_on == ActsOn::Hlsl) invocation.flag_needing_hlsl = flag;
  if (row.acts_on == ActsOn::Source) invocation.flag_needing_source = flag;
  row.action(*this);
  return true;
}

void Parser::refuse_unknown_flag(std::string_view argument) const {
  const CommandInfo& command = info(invocation.command);
  const std::string_view name = argument.substr(0, argument.find_first_of("= "));
  const std::string hint = suggest_flag(command.command, name);
  if (command.command == Command::Glslang || command.command == Command::SpirvOpt)
    throw UsageError{formatted("{}'s {} is not supported, or is not one of its flags{}",
                               command.peer, name, hint)};
  if (command.command == Command::Build)
    throw UsageError{
        formatted("'{}' is not a flag of 'shale build'{}", argument,
                  hint.empty() ? "; those of a compile go into the manifest or the jobs" : hint)};
  if (command.peer.empty() && !find_flag(only(command.command), argument)) {
    for (const CommandInfo& other : commands()) {
      if (other.peer.empty() && find_flag(only(other.command), argument))
        throw UsageError{formatted("{} is not for 'shale {}'; 'shale {}' takes it", name,
                                   command.name, other.name)};
    }
  }
  throw UsageError{formatted("unknown flag '{}'{}", argument, hint)};
}

bool Parser::mentions_hlsl() const {
  const auto shows_hlsl = [](std::string_view each) {
    return each.starts_with("-T") || each == "hlsl" || each == "-xhlsl" || each == "-x hlsl" ||
           language_of({std::string(each)}) == driver::Language::Hlsl;
  };
  return language_of({std::string(source_name)}) == driver::Language::Hlsl ||
         std::ranges::any_of(arguments, shows_hlsl);
}

}  // namespace shale::options
