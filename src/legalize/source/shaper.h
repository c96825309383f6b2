// Rewrites a module so that the source text written from it is readable and legal in its target.
#pragma once

#include <optional>

#include "legalize/source/for_source.h"
#include "legalize/source/settings.h"

namespace shale::legalize::source {

// Some of the work needs unoptimized code, and the rest needs the final code. So construct a Shaper
// before the optimizer runs, and call `finish` afterwards. Either step may report a fatal error.
class Shaper {
 public:
  Shaper(const opt::Context& context, Settings settings);
  void finish() const;

 private:
  const opt::Context& context_;
  Settings settings_;
  std::optional<ValueNames> names_;
};

}  // namespace shale::legalize::source
