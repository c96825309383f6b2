#include "options/help.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "options/flag.h"
#include "options/words.h"

namespace shale::options {
namespace {

constexpr std::string_view kAboutShale =
    "shale compiles, runs and compares shaders: GLSL, HLSL, .spv and .spvasm.";

// Shows a row as "--invert-y, --iy" or "--emit=glsl|essl|msl|hlsl".
std::string usage_of(const Flag& flag) {
  const auto [form, placeholder] = flag.value;
  std::string text;
  for (std::string_view spellings = flag.spellings; !spellings.empty();) {
    (text += text.empty() ? "" : ", ") += take_spelling(spellings);
    if (form == ValueForm::Attached) text += placeholder;
  }
  if (placeholder.empty() || form == ValueForm::Attached) return text;
  return form == ValueForm::Optional ? formatted("{}[={}]", text, placeholder)
         : form == ValueForm::Equals ? formatted("{}={}", text, placeholder)
                                     : formatted("{} {}", text, placeholder);
}

// Appends `text` to the current line of `out`, and continues on lines that start at `indent`.
void append_wrapped(std::string& out, std::string_view text, size_t indent) {
  constexpr size_t kWidth = 80;
  for (const std::string& word : split_words(text, Quoting::None)) {
    const size_t column = out.size() - (out.rfind('\n') + 1);
    if (column > indent && column + 1 + word.size() > kWidth) {
      (out += '\n').append(indent, ' ');
    } else {
      out.append(column < indent ? indent - column : column > indent ? 1 : 0, ' ');
    }
    out += word;
  }
}

// Appends a line with two columns. A long term pushes its meaning onto the next line.
void append_entry(std::string& out, std::string_view term, std::string_view meaning) {
  constexpr size_t kTermColumn = 2, kMeaningColumn = 28, kGap = 2;
  append_wrapped(out, term, kTermColumn);
  if (!meaning.empty() && kTermColumn + term.size() + kGap > kMeaningColumn) out += '\n';
  append_wrapped(out, meaning, kMeaningColumn);
  out += '\n';
}

std::vector<const Flag*> flags_of(Command command, const FlagSection& section) {
  std::vector<const Flag*> flags;
  for (const Flag& flag : section.flags) {
    if (flag.is_for(command)) flags.push_back(&flag);
  }
  return flags;
}

std::string list_commands() {
  std::string out = formatted("{}\n\nusage: shale COMMAND ARGUMENTS\n\n", kAboutShale);
  for (const CommandInfo& command : commands())
    append_entry(out, formatted("{} {}", command.name, command.arguments), command.summary);
  return out + "\n'shale COMMAND --help' lists the flags of a command.\n";
}

std::string describe_command(const CommandInfo& command) {
  std::string out = formatted("usage: shale {} {}\n\n", command.name, command.arguments);
  append_wrapped(out, command.description, 0);
  out += '\n';
  for (const FlagSection* section : flag_sections()) {
    const std::vector<const Flag*> flags = flags_of(command.command, *section);
    if (!flags.empty()) out += formatted("\n{}\n", section->title);
    for (const Flag* flag : flags) append_entry(out, usage_of(*flag), flag->help);
  }
  append_wrapped(out += '\n', formatted("Exit code: {}", command.exit_codes), 0);
  return out + '\n';
}

// Gives one line of roff that prints `text` as it is. The leading \& keeps a dot or a quote from
// starting a request.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-' || c == '\'') {
      line += c == '\\' ? "\\e" : c == '-' ? "\\-" : "\\(aq";
    } else {
      line += c;
    }
  }
  return line + '\n';
}

// shale's own commands and glslc share most flags, so the page lists the flags of them all in one
// place. If only some of the `described` commands take a flag, its entry names them.
void append_roff_flags(std::string& page, Commands described) {
  for (const FlagSection* section : flag_sections()) {
    bool has_title = false;
    for (const Flag& flag : section->flags) {
      const Commands takers = flag.commands & described;
      if (takers == 0) continue;
      if (!std::exchange(has_title, true)) (page += ".SS\n") += roff_line(section->title);
      ((page += ".TP\n.B\n") += roff_line(usage_of(flag))) += roff_line(flag.help);
      if (takers == described) continue;
      std::string names;
      for (const CommandInfo& command : commands()) {
        if ((takers & only(command.command)) != 0)
          (names += names.empty() ? "" : ", ") += command.name;
      }
      page += roff_line(formatted("({})", names));
    }
  }
}

std::string man_page() {
  std::string page = ".TH SHALE 1\n.nh\n.ad l\n.SH NAME\nshale \\- a shader compiler\n";
  (page += ".SH SYNOPSIS\n") += roff_line("shale COMMAND [FLAGS] FILE...");
  (page += ".SH DESCRIPTION\n") += roff_line(kAboutShale);
  page += ".SH COMMANDS\n";
  const std::string_view usual_exit_codes = info(Command::Compile).exit_codes;
  for (const CommandInfo& command : commands()) {
    page += ".TP\n.B\n";
    page += roff_line(formatted("shale {} {}", command.name, command.arguments));
    page += roff_line(command.description);
    if (command.exit_codes != usual_exit_codes)
      page += roff_line(formatted("Exit code: {}", command.exit_codes));
  }
  page += ".SH EXIT STATUS\n";
  page += roff_line(formatted("Unless a command says otherwise: {}", usual_exit_codes));
  page += ".SH FLAGS OF shale compile, check, run, diff, analyze, reflect AND glslc\n";
  append_roff_flags(page, only(Command::Compile) | only(Command::Check) | only(Command::Run) |
                              only(Command::Diff) | only(Command::Analyze) |
                              only(Command::Reflect) | only(Command::Glslc));
  for (const Command command :
       {Command::Build, Command::Glslang, Command::Dxc, Command::SpirvOpt, Command::Help}) {
    (page += ".SH\n") += roff_line(formatted("FLAGS OF shale {}", info(command).name));
    append_roff_flags(page, only(command));
  }
  return page;
}

// The command's spellings with spaces between them. None has a character that a shell would expand.
std::string completions_of(Command command) {
  std::set<std::string_view> all;
  for (const FlagSection* section : flag_sections()) {
    for (const Flag* flag : flags_of(command, *section)) {
      for (std::string_view rest = flag->is_refused() ? "" : flag->spellings; !rest.empty();)
        all.insert(take_spelling(rest));
    }
  }
  all.erase("-?");
  std::string words;
  for (const std::string_view spelling : all) (words += words.empty() ? "" : " ") += spelling;
  return words;
}

std::string completion_script(bool is_for_zsh) {
  std::string names, cases;
  for (const CommandInfo& command : commands()) {
    (names += names.empty() ? "" : " ") += command.name;
    cases += formatted("    {}) flags='{}' ;;\n", command.name, completions_of(command.command));
  }
  if (is_for_zsh)
    return formatted(R"(#compdef shale
local flags
case $words[2] in
{1}esac
if ((CURRENT == 2)); then compadd {0}
elif [[ $PREFIX == -* ]]; then compadd -- ${{=flags}}
else _files
fi
)",
                     names, cases);
  return formatted(R"(_shale() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flags= choices=
  case ${{COMP_WORDS[1]}} in
{1}  esac
  [[ $word == -* ]] && choices=$flags
  ((COMP_CWORD == 1)) && choices='{0} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _shale shale
)",
                   names, cases);
}

}  // namespace

std::string answer_query(const Invocation& invocation) {
  switch (invocation.query) {
    case Query::None: return {};
    case Query::Version: return "shale " SHALE_VERSION "\n";
    case Query::ManPage: return man_page();
    case Query::BashCompletions: return completion_script(false);
    case Query::ZshCompletions: return completion_script(true);
    case Query::Help: break;
  }
  if (invocation.command != Command::Help) return describe_command(info(invocation.command));
  return invocation.inputs.empty()
             ? list_commands()
             : describe_command(info(find_command(invocation.inputs[0].path)));
}

Command find_command(std::string_view name) {
  if (const std::optional<Command> command = command_named(name)) return *command;
  SpellingSuggestion suggestion(name);
  for (const CommandInfo& command : commands()) suggestion.offer(command.name);
  const std::string hint = suggestion.hint();
  throw UsageError{
      formatted("'{}' is not a command{}", name, hint.empty() ? "; see 'shale --help'" : hint)};
}

}  // namespace shale::options
