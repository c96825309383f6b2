// DXC ignores Clang's and FXC's forms of these pragmas. Here those two forms can disable a warning
// or restore it, but never turn one into an error: code that DXC compiles must still compile.
#include "front/hlsl/parse/diagnostic_pragmas.h"

#include <string>
#include <string_view>

namespace shale::hlsl {
namespace {

class DiagnosticPragma {
 public:
  DiagnosticPragma(std::span<const pp::Token> line, const Interner& names, Diagnostics& diagnostics)
      : line_(line), names_(names), diagnostics_(diagnostics), loc_(line[0].loc) {}

  void read() {
    if (word(1) == "warning") {
      read_fxc_form();
    } else if ((word(1) == "dxc" || word(1) == "clang") && word(2) == "diagnostic") {
      word(1) == "dxc" ? read_dxc_form() : read_clang_form();
    }
  }

 private:
  using Action = WarningRequest::Action;

  std::string_view word(size_t at) const {
    return at < line_.size() ? spelling(line_[at], names_) : "";
  }
  void apply(Action action, std::string_view name) {
    diagnostics_.warning_rules().apply_pragma(loc_, {action, std::string(name)});
  }

  // Carries out a `push` or a `pop`, and gives false for any other verb.
  bool push_or_pop(std::string_view verb, bool reports_faults) {
    WarningRules& rules = diagnostics_.warning_rules();
    if (verb == "push") rules.push();
    if (verb == "pop" && !rules.pop(loc_) && reports_faults)
      diagnostics_.named_warning("ignored-pragmas", loc_, "this pop has no push before it");
    return verb == "push" || verb == "pop";
  }

  // Gives NAME from `diagnostic VERB "-WNAME"`, or nothing if the pragma has another form.
  std::string warning_name() const {
    constexpr size_t kOption = 4;
    if (line_.size() != kOption + 1 || !line_[kOption].is(pp::TokenKind::String)) return {};
    const std::string option = pp::string_contents(word(kOption));
    return option.starts_with("-W") ? option.substr(2) : "";
  }

  void read_dxc_form() {
    const std::string_view verb = word(3);
    if (push_or_pop(verb, true)) return;
    const std::string name = warning_name();
    const bool makes_error = verb == "error" || verb == "fatal";
    if (name.empty() || (verb != "ignored" && verb != "warning" && !makes_error)) {
      diagnostics_.named_warning(
          "ignored-pragmas", loc_,
          "expected push, pop, or one of ignored, warning and error with a \"-WNAME\"");
    } else if (makes_error && !is_warning_name(name)) {
      diagnostics_.named_warning("unknown-warning-option", loc_,
                                 "shale has no warning '{}', so this pragma checks nothing", name);
    } else {
      apply(makes_error         ? Action::MakeError
            : verb == "ignored" ? Action::Ignore
                                : Action::Warn,
            name);
    }
  }

  void read_clang_form() {
    const std::string_view verb = word(3);
    if (!push_or_pop(verb, false))
      apply(verb == "ignored" ? Action::Ignore : Action::Restore, warning_name());
  }

  // As in `#pragma warning(disable : 3206 1519; default : 3578)`.
  void read_fxc_form() {
    if (word(2) != "(" || push_or_pop(word(3), false)) return;
    std::string_view verb;
    for (size_t at = 3; at < line_.size(); ++at) {
      if (word(at + 1) == ":") verb = word(at);
      const std::string_view name = word(at) == "3206"   ? "conversion"
                                    : word(at) == "1519" ? "macro-redefined"
                                                         : "";
      if (!name.empty()) apply(verb == "disable" ? Action::Ignore : Action::Restore, name);
    }
  }

  std::span<const pp::Token> line_;
  const Interner& names_;
  Diagnostics& diagnostics_;
  Loc loc_;
};

}  // namespace

void read_diagnostic_pragma(std::span<const pp::Token> line, const Interner& names,
                            Diagnostics& diagnostics) {
  DiagnosticPragma(line, names, diagnostics).read();
}

}  // namespace shale::hlsl
