// What every check needs: the language of this shader, the options, and a way to report errors.
#pragma once

#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/attributes.h"
#include "base/interner.h"
#include "front/glsl/options.h"
#include "source/diagnostics.h"

namespace shale::glsl {

// Only `#extension` and `#pragma` lines change the environment, so checks take it as const.
class Environment : public Language {
 public:
  Environment(const Options& chosen, const Language& start, Interner& interner, Diagnostics& sink,
              Arena& nodes)
      : Language(start), options(chosen), names(interner), diagnostics(sink), arena(nodes) {}

  std::string_view text(Name name) const { return names.text(name); }

  template <class... Args>
  void error(DiagnosticSite site, fmt::format_string<Args...> pattern, Args&&... arguments) const {
    diagnostics.error(site, pattern, std::forward<Args>(arguments)...);
  }
  // Attaches a fix to the last error, if there is a suggestion for the name at `loc`.
  void fix_spelling(Loc loc, const SpellingSuggestion& suggestion) const;

  // Tells whether the shader has `feature`, and reports an error about `what` if it does not.
  bool require(const Availability& feature, Loc loc, std::string_view what) const {
    return has(feature) || report_missing(feature, loc, what, "");
  }
  // Like `require`, for a feature that desktop OpenGL drivers accept in any version. If
  // `tolerates_desktop_drivers()` and `advice` is not empty, a missing feature is only a warning
  // that suggests `advice`, and the result is true.
  bool require_or_warn(const Availability& feature, Loc loc, std::string_view what,
                       std::string_view advice) const {
    if (has(feature)) return true;
    return report_missing(feature, loc, what,
                          tolerates_desktop_drivers() && in(feature.stage_set) ? advice : "");
  }
  // Like `require`, for a rule that glslang does not enforce on shaders for Vulkan.
  bool require_in_opengl(const Availability& feature, Loc loc, std::string_view what) const {
    return !is_opengl() || require(feature, loc, what);
  }
  // For a feature that SPIR-V cannot express. It is an error unless the shader is only checked, or
  // is written back as GLSL of its own version.
  bool require_source_target(Loc loc, std::string_view what) const;

  // Whether code that breaks the specification, but that desktop OpenGL drivers accept, gets only a
  // warning.
  bool tolerates_desktop_drivers() const {
    return options.tolerates_nonportable && is_opengl() && !version.es;
  }
  // Reports invalid code that some compilers accept. With Options::tolerates_nonportable, and
  // unless the rules are Vulkan's alone, this is a warning that suggests `advice`. Otherwise it is
  // an error.
  void report_nonportable(Loc loc, std::string_view fault, std::string_view advice) const;

  // After `#pragma promote_uint32_indices`, a uint index into an array is widened to 64 bits.
  void promote_indices() { promotes_indices_ = true; }
  bool promotes_indices() const { return promotes_indices_; }

  const Options& options;
  Interner& names;
  Diagnostics& diagnostics;
  Arena& arena;  // holds the tree, and outlives the checker

 private:
  SHALE_COLD bool report_missing(const Availability& feature, Loc loc, std::string_view what,
                                 std::string_view advice) const;

  bool promotes_indices_ = false;
};

}  // namespace shale::glsl
