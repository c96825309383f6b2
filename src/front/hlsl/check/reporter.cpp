#include "front/hlsl/check/reporter.h"

namespace shale::hlsl {

void Reporter::abandon(DiagnosticSite site, fmt::string_view pattern, fmt::format_args arguments) {
  if (!is_in_trial_) diagnostics.error(site, "{}", format_erased(pattern, arguments));
  throw Abandoned{};
}

void Reporter::warn(std::string_view name, DiagnosticSite site, const std::string& text) {
  if (!is_in_trial_) diagnostics.named_warning(name, site, "{}", text);
}

}  // namespace shale::hlsl
