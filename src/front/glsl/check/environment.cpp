#include "front/glsl/check/environment.h"

#include <string>

namespace shale::glsl {

void Environment::fix_spelling(Loc loc, const SpellingSuggestion& suggestion) const {
  if (!suggestion.best().empty())
    diagnostics.fix_by_replacing({loc, loc}, std::string(suggestion.best()));
}

bool Environment::report_missing(const Availability& feature, Loc loc, std::string_view what,
                                 std::string_view advice) const {
  const bool is_phrase = what.find(' ') != std::string_view::npos;
  const std::string fault =
      formatted("{0}{1}{0} {2}", is_phrase ? "" : "'", what, explain(feature));
  if (!advice.empty()) {
    diagnostics.portability(loc, fault, advice);
    return true;
  }
  error({loc, in(feature.stage_set) ? DiagnosticId::NeedsExtension : DiagnosticId::Semantic}, "{}",
        fault);
  return false;
}

bool Environment::require_source_target(Loc loc, std::string_view what) const {
  if (options.target == Target::SameGlsl || options.target == Target::Nothing ||
      options.only_checks)
    return true;
  error({loc, DiagnosticId::Target},
        "SPIR-V has nothing like '{}', so this shader can only be checked, or written as GLSL of "
        "its own version",
        what);
  return false;
}

void Environment::report_nonportable(Loc loc, std::string_view fault,
                                     std::string_view advice) const {
  if (options.tolerates_nonportable && options.rules != Rules::Vulkan) {
    diagnostics.portability(loc, fault, advice);
  } else {
    error(loc, "{}", fault);
  }
}

}  // namespace shale::glsl
