#pragma once

#include <string>
#include <string_view>

#include "base/attributes.h"
#include "front/common/nesting.h"
#include "front/common/recovery.h"
#include "source/diagnostics.h"

// Error reporting for the HLSL checker. In a "trial", a check runs speculatively: an error abandons
// it, but is not reported.
namespace shale::hlsl {

using front::Abandoned;
using front::ScopedValue;

class Reporter {
 public:
  explicit Reporter(Diagnostics& sink) : diagnostics(sink) {}

  // Reports an error, unless this is a trial, and throws Abandoned.
  template <class... Args>
  [[noreturn]] void fail(DiagnosticSite site, fmt::format_string<Args...> pattern,
                         Args&&... arguments) {
    abandon(site, pattern, fmt::make_format_args(arguments...));
  }
  // Reports a warning, unless this is a trial. `name` is what follows -Wno- on a command line.
  void warn(std::string_view name, DiagnosticSite site, const std::string& text);

  // Runs `attempt` as a trial, and tells whether it was free of errors. This is how a template
  // whose arguments do not fit drops out of overload resolution (SFINAE).
  template <class Attempt>
  bool succeeds(Attempt attempt) {
    return runs_without_error(true, attempt);
  }
  // Like `succeeds`, but errors are reported, even in the middle of a trial.
  template <class Attempt>
  bool succeeds_or_reports(Attempt attempt) {
    return runs_without_error(false, attempt);
  }
  bool is_in_trial() const { return is_in_trial_; }

  Diagnostics& diagnostics;

 private:
  template <class Attempt>
  bool runs_without_error(bool as_trial, Attempt& attempt) {
    const ScopedValue mode(is_in_trial_, as_trial);
    try {
      attempt();
      return true;
    } catch (const Abandoned&) {
      return false;
    }
  }
  [[noreturn]] SHALE_COLD void abandon(DiagnosticSite site, fmt::string_view pattern,
                                       fmt::format_args arguments);

  bool is_in_trial_ = false;
};

}  // namespace shale::hlsl
