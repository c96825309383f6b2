// Goes through every row of the table of flags.
#include <map>
#include <random>

#include "options/flag.h"
#include "options/help.h"
#include "options/parse.h"
#include "options/words.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

using options::Command;
using options::ValueForm;

struct Spelling {
  const options::CommandInfo& command;
  const options::Flag& row;
  std::string text;
};

std::vector<Spelling> all_spellings() {
  std::vector<Spelling> all;
  for (const options::CommandInfo& command : options::commands()) {
    for (const options::FlagSection* section : options::flag_sections()) {
      for (const options::Flag& row : section->flags) {
        for (std::string_view rest = row.is_for(command.command) ? row.spellings : "";
             !rest.empty();)
          all.push_back({command, row, std::string(options::take_spelling(rest))});
      }
    }
  }
  return all;
}

// A value that fits the row's placeholder: the first of its choices, or one from this list.
std::string sample_value(const options::Flag& row) {
  const std::map<std::string_view, std::string> samples = {
      {"\"ID:VALUE ...\"", "0:1"},
      {"BINDING SET", "1 2"},
      {"BOUND", "5000000"},
      {"ENVIRONMENT", "vulkan1.2"},
      {"EXTENSION", "KHR"},
      {"FILE", "/dev/null"},
      {"HEX", "FF"},
      {"I/N", "0/2"},
      {"LANE", "1,2"},
      {"LINE", "'#undef A'"},
      {"MEGABYTES", "8"},
      {"N", "8"},
      {"N SPACE", "8 all"},
      {"NAME=DATA", "a=1"},
      {"NAME=VALUE", "a=1"},
      {"NAME=VALUES", "a=1"},
      {"NAME=WORDS", "a=linear"},
      {"PASS", "lower"},
      {"PASS,...", "--ccp,--wrap-opkill"},
      {"PERCENT", "2.5"},
      {"PROFILE", "ps_6_0"},
      {"REGISTER SPACE BINDING SET", "t1 0 2 3"},
      {"STAGE", "frag"},
      {"VERSION", "450"},
      {"WARNING", "conversion"},
      {"WxH", "8x8"},
      {"X,Y,Z", "1,2,3"},
      {"[STAGE] N", "frag 8"},
      {"[STAGE] N [SET]...", "frag 8 1"},
      {"[STAGE] REGISTER SET BINDING...", "frag t1 2 3"},
      {"spv1.N", "spv1.3"}};
  const std::string_view placeholder = row.value.placeholder;
  const auto sample = samples.find(placeholder);
  return sample != samples.end() ? sample->second
                                 : std::string(placeholder.substr(0, placeholder.find('|')));
}

Flags arguments_for(const Spelling& spelling) {
  const std::string value = sample_value(spelling.row);
  const ValueForm form = spelling.row.value.form;
  const char* between = form == ValueForm::Attached                     ? ""
                        : form == ValueForm::Optional && !value.empty() ? "="
                                                                        : " ";
  return options::split_words(formatted("{}{}{}", spelling.text, between, value));
}

options::Invocation parse_words(Command command, const Flags& words) {
  return options::parse(command, std::vector<std::string_view>(words.begin(), words.end()));
}

std::string usage_error_of(Command command, const Flags& words) try {
  parse_words(command, words);
  return "";
} catch (const options::UsageError& error) {
  return error.message;
}

std::string answer_to(Command command, const Flags& words) {
  return options::answer_query(parse_words(command, words));
}

// Whether `text` has the spelling as a whole, and not just as a part of a longer flag.
bool shows_spelling(const std::string& text, const Spelling& spelling) {
  const bool is_attached = spelling.row.value.form == ValueForm::Attached;
  const std::string shown =
      spelling.text + std::string(is_attached ? spelling.row.value.placeholder : "");
  for (size_t at = 0; (at = text.find(shown, at + 1)) != std::string::npos;) {
    if (std::string_view(" &").find(text[at - 1]) != std::string_view::npos &&
        std::string_view(" ,=[\n").find(text[at + shown.size()]) != std::string_view::npos)
      return true;
  }
  return false;
}

TEST(FlagRows, EachSpellingReachesItsOwnRowAndTakesItsWholeValue) {
  const std::vector<Spelling> all = all_spellings();
  ASSERT_GT(all.size(), 500);
  for (const Spelling& spelling : all) {
    const Command command = spelling.command.command;
    Flags words = arguments_for(spelling);
    SCOPED_TRACE(formatted("shale {} {}", spelling.command.name, words[0]));
    const std::optional<options::FlagMatch> match = options::find_flag(only(command), words[0]);
    ASSERT_TRUE(match);
    EXPECT_EQ(match->flag, &spelling.row);
    // With --help, the flag does not need the others that a whole command line would have.
    words.insert(words.end(), {"a.hlsl", "--help"});
    const std::string error = usage_error_of(command, words);
    if (spelling.row.is_refused()) {
      EXPECT_THAT(error, HasSubstr(spelling.text + " is not supported"));
      continue;
    }
    ASSERT_EQ(error, "");
    EXPECT_EQ(parse_words(command, words).inputs.size(), spelling.text == "--jobs" ? 2 : 1);
  }
}

TEST(FlagRows, EachSpellingIsInItsCommandsHelpAndInTheManPage) {
  std::string man_page = answer_to(Command::Help, {"--man-page"});
  for (size_t at = 0; (at = man_page.find("\\-", at)) != std::string::npos;) man_page.erase(at, 1);
  std::map<Command, std::string> helps;
  for (const options::CommandInfo& command : options::commands())
    helps[command.command] = answer_to(Command::Help, {std::string(command.name)});
  for (const Spelling& spelling : all_spellings()) {
    SCOPED_TRACE(formatted("shale {} {}", spelling.command.name, spelling.text));
    EXPECT_TRUE(shows_spelling(helps[spelling.command.command], spelling));
    EXPECT_TRUE(shows_spelling(man_page, spelling));
    EXPECT_TRUE(spelling.row.is_refused() || !spelling.row.help.empty());
  }
}

TEST(FlagRows, GarbledArgumentsGiveOnlyUsageErrors) {
  const Flags fragments{"",  " ", "=",    "x",          "0",          "1/",
                        ",", "t", "frag", "#define a(", "99999999999"};
  const std::vector<Spelling> all = all_spellings();
  std::mt19937 random(1);
  const auto fragment = [&] { return fragments[random() % fragments.size()]; };
  size_t accepted = 0;
  for (const Spelling& spelling : all) {
    for (int round = 0; round < 2; ++round) {
      Flags words{spelling.text + (round % 2 == 0 ? "" : fragment() + fragment())};
      while (random() % 3 != 0) words.push_back(fragment());
      std::string error;
      ASSERT_NO_THROW(error = usage_error_of(spelling.command.command, words))
          << ::testing::PrintToString(words);
      accepted += error.empty() ? 1 : 0;
    }
  }
  EXPECT_GT(accepted, all.size() / 10);
}

TEST(FlagRows, EachCommandHasItsOwnHelp) {
  const Folder folder;
  EXPECT_THAT(folder.shale({"--help"}).out, HasSubstr("spirv-opt ..."));
  EXPECT_THAT(folder.shale({"run", "--help"}).out,
              ::testing::AllOf(HasSubstr("--buffer"), Not(HasSubstr("--emit"))));
  EXPECT_THAT(folder.shale({"dxc", "/?"}).out,
              ::testing::AllOf(HasSubstr("-Fo FILE"), Not(HasSubstr("--buffer"))));
  EXPECT_EQ(folder.shale({"help", "build"}).out, folder.shale({"build", "-h"}).out);
  EXPECT_THAT(folder.shale({"--version"}).out, ::testing::MatchesRegex("shale [0-9.]+\n"));
}

TEST(FlagRows, BashCompletesTheFlagsOfTheCommand) {
  const std::string script = answer_to(Command::Help, {"--completions=bash"});
  const auto complete = [&](const char* command, const char* start) {
    const char* const call =
        R"(COMP_WORDS=(shale "$1" "$2") COMP_CWORD=2; _shale; echo "${COMPREPLY[*]}")";
    return bench::run_process({"/bin/bash", "-c", script + call, "bash", command, start}).out;
  };
  EXPECT_EQ(complete("diff", "--ul"), "--ulp\n");
  EXPECT_EQ(complete("compile", "--ul"), "\n");
  EXPECT_EQ(complete("dxc", "-Fr"), "\n");
}

TEST(FlagRows, AMisspelledFlagGetsASuggestionFromItsCommand) {
  EXPECT_THAT(usage_error_of(Command::Diff, {"--seeed=1"}), HasSubstr("did you mean '--seed'?"));
  EXPECT_THAT(usage_error_of(Command::Dxc, {"-fvk-invert-x"}), HasSubstr("'-fvk-invert-y'?"));
  EXPECT_THAT(usage_error_of(Command::Glslang, {"--depfiel"}), HasSubstr("'--depfile'?"));
  EXPECT_THAT(usage_error_of(Command::Build, {"--keep-goin"}), HasSubstr("'--keep-going'?"));
  EXPECT_EQ(usage_error_of(Command::Check, {"-o", "a.spv"}),
            "-o is not for 'shale check'; 'shale compile' takes it");
}

TEST(FlagRows, MessagesNameTheFlagsOfTheCommandThatRuns) {
  for (u32 index = 0; index < kSettingCount; ++index)
    EXPECT_THAT(options::speller_of(Command::Compile)(static_cast<Setting>(index)),
                ::testing::StartsWith("-"))
        << index;
  for (const auto& [command, entry, target] :
       {std::tuple(Command::Compile, "-fentry-point", "--target-env"),
        {Command::Analyze, "--entry", "--target-env"},
        {Command::Glslang, "-e", "--target-env"},
        {Command::Dxc, "-E", "-fspv-target-env"}}) {
    const SettingSpeller spell = options::defaults_of(command).request.reporting.flag_for;
    EXPECT_EQ(spell(Setting::EntryPoint), entry);
    EXPECT_EQ(spell(Setting::TargetEnvironment), target);
  }
}

TEST(FlagRows, JobListsAndResponseFilesKeepTheirOwnQuoting) {
  EXPECT_EQ(options::split_words(R"(-DA='x y' "c:\dir\" '')"), (Flags{"-DA=x y", "c:\\dir\\", ""}));
  EXPECT_EQ(options::split_words(R"(-DA='x' 'b c' "d \"e\"")", options::Quoting::ResponseFile),
            (Flags{"-DA='x'", "b c", "d \"e\""}));
}

}  // namespace
}  // namespace shale::test
