// The flags for warnings and the form of messages, and those that ask about shale itself.
#include "options/flags/sections.h"

namespace shale::options {
namespace {

void set_warning(Parser& p, WarningRequest::Action action) {
  p.request.reporting.warning_flags.push_back({action, std::string(p.value)});
}

void make_one_warning_an_error(Parser& p) {
  // Ignoring the flag would let a build rely on a check that shale never makes.
  if (!is_warning_name(p.value))
    throw UsageError{formatted("{} is not supported, since shale has no such warning", p.word)};
  set_warning(p, WarningRequest::Action::MakeError);
}

void hide_warnings(Parser& p) { p.request.reporting.warnings = WarningPolicy::Ignore; }

constexpr Flag kMessageRows[] = {
    {"-w", kNoValue, kOwnAndGlslc, "hide all warnings", hide_warnings},
    {"-w --suppress-warnings", kNoValue, kGlslang, "hide all warnings", hide_warnings},
    {"-no-warnings", kNoValue, kDxc, "hide all warnings", hide_warnings},
    {"-Werror", kNoValue, kOwnAndDxc, "make warnings errors",
     [](Parser& p) { make_warnings_errors(p.request); }},
    {"-Wno-error", kNoValue, kOwnAndDxc, "undo -Werror",
     [](Parser& p) {
       if (p.request.reporting.warnings == WarningPolicy::MakeErrors)
         p.request.reporting.warnings = WarningPolicy::Report;
     }},
    {"-WX", kNoValue, kDxc, "make warnings errors, even before a -Wno-error",
     [](Parser& p) { p.dxc.fails_on_warnings = true; }},
    // The first matching row wins, so a spelling must come before its prefixes: -Wno-error= before
    // -Wno-, and both before -W.
    {"-Werror= -Werror-", attached("WARNING"), kOwnAndDxc,
     "make one of HLSL's warnings an error. It is refused if shale has no such warning",
     make_one_warning_an_error},
    {"-Wno-error= -Wno-error-", attached("WARNING"), kOwnAndDxc, "exempt one from -Werror",
     [](Parser& p) { set_warning(p, WarningRequest::Action::NeverError); }},
    {"-Wno-", attached("WARNING"), kOwnAndDxc,
     "hide one. It is ignored if shale has no such warning",
     [](Parser& p) { set_warning(p, WarningRequest::Action::Ignore); }},
    {"-W", attached("WARNING"), kOwnAndGlslc,
     "show one again, or a group such as -Wall or -Weverything",
     [](Parser& p) {
       if (!is_warning_name(p.value)) p.refuse_unknown_flag(p.word);
       set_warning(p, WarningRequest::Action::Enable);
     }},
    {"-W", attached("WARNING"), kDxc,
     "show one again. It is ignored if shale has no such warning, as -Wall and -Wextra are",
     [](Parser& p) {
       if (is_warning_name(p.value)) set_warning(p, WarningRequest::Action::Enable);
     }},

    {"--diagnostics", equals("text|json"), kOwnAndDxc | kGlslang | kSpirvOpt,
     "the form of messages", [](Parser& p) { p.invocation.json_diagnostics = chooses_json(p); }},
    {"--color", equals("auto|always|never"), kOwnAndGlslc,
     "whether to colour messages. 'auto' colours a terminal, unless NO_COLOR is set",
     [](Parser& p) {
       p.invocation.colour = choose<std::optional<bool>>(
           p.flag, p.value, {{"auto", std::nullopt}, {"always", true}, {"never", false}});
     }},
    {"-fcolor-diagnostics -fdiagnostics-color", kNoValue, kDxc, "always colour messages",
     [](Parser& p) { p.invocation.colour = true; }},
    {"-fno-color-diagnostics", kNoValue, kDxc, "never colour messages",
     [](Parser& p) { p.invocation.colour = false; }},
    {"-fdiagnostics-format", equals("clang|msvc|msvc-fallback|vi"), kDxc,
     "write places as a.hlsl:3:7, as a.hlsl(3,7) or as a.hlsl +3:7",
     [](Parser& p) {
       p.invocation.place_format = choose<PlaceFormat>(p.flag, lower_case(p.value),
                                                       {{"clang", PlaceFormat::Clang},
                                                        {"msvc", PlaceFormat::Msvc},
                                                        {"msvc-fallback", PlaceFormat::Msvc},
                                                        {"vi", PlaceFormat::Vi}});
     }},
    {"-fdiagnostics-show-option", kNoValue, kDxc,
     "end a warning with its name, which is the default",
     [](Parser& p) { p.invocation.shows_warning_names = true; }},
    {"-fno-diagnostics-show-option", kNoValue, kDxc, "leave the name out",
     [](Parser& p) { p.invocation.shows_warning_names = false; }},
    {"-Fe", joined("FILE"), kDxc, "write messages here, in place of standard error",
     [](Parser& p) { p.invocation.messages_path = p.value; }},
};

void ask_for_help(Parser& p) { p.invocation.query = Query::Help; }

// --help overrides --version, whichever comes first. `shale help` is the exception, because there
// Query::Help is only the default.
void ask_for_version(Parser& p) {
  if (p.invocation.query != Query::Help || p.invocation.command == Command::Help)
    p.invocation.query = Query::Version;
}

constexpr Commands kAllButDxc = kOwnAndGlslc | kBuild | kGlslang | kSpirvOpt | kHelp;

constexpr Flag kHelpRows[] = {
    {"--help -h", kNoValue, kAllButDxc, "list the command's flags", ask_for_help},
    {"--help -help --help-hidden -?", kNoValue, kDxc, "list the command's flags", ask_for_help},
    {"--version", kNoValue, (kAllButDxc & ~kGlslang) | kDxc, "print shale's version",
     ask_for_version},
    {"--version -v", kNoValue, kGlslang, "print shale's version", ask_for_version},
    {"--man-page", kNoValue, kHelp, "print the man page, in roff",
     [](Parser& p) { p.invocation.query = Query::ManPage; }},
    {"--completions", equals("bash|zsh"), kHelp,
     "print the script that completes commands and flags",
     [](Parser& p) {
       p.invocation.query = choose<Query>(
           p.flag, p.value, {{"bash", Query::BashCompletions}, {"zsh", Query::ZshCompletions}});
     }},
};

}  // namespace

constinit const FlagSection kMessageFlags{"Messages", kMessageRows};
constinit const FlagSection kHelpFlags{"Help", kHelpRows};

}  // namespace shale::options
