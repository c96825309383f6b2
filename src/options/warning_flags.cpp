#include "options/warning_flags.h"

namespace shale::cli {

void make_warnings_errors(driver::Request& options) {
  if (options.reporting.warnings != WarningPolicy::Ignore)
    options.reporting.warnings = WarningPolicy::MakeErrors;
}

bool parse_warning_flag(std::string_view word, driver::Request& options) {
  using Action = WarningRequest::Action;
  if (!word.starts_with("-W")) return false;
  std::string_view name = word.substr(2);
  const auto drop = [&](std::string_view prefix) {
    const bool has_prefix = name.starts_with(prefix);
    if (has_prefix) name.remove_prefix(prefix.size());
    return has_prefix;
  };
  const bool is_negated = drop("no-");
  if (name == "error") {
    if (!is_negated) make_warnings_errors(options);
    if (is_negated && options.reporting.warnings == WarningPolicy::MakeErrors)
      options.reporting.warnings = WarningPolicy::Report;
    return true;
  }
  const Action action = drop("error=") || drop("error-")
                            ? (is_negated ? Action::NeverError : Action::MakeError)
                        : is_negated ? Action::Ignore
                                     : Action::Enable;
  if (action == Action::Enable && !is_warning_name(name)) return false;
  // A build that relies on this check must not believe that it was made.
  if (action == Action::MakeError && !is_warning_name(name))
    throw UsageError{formatted("{} is not supported, since shale has no such warning", word)};
  options.reporting.warning_flags.push_back({action, std::string(name)});
  return true;
}

}  // namespace shale::cli
