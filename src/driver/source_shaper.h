#pragma once

#include "driver/compile.h"
#include "legalize/source/for_source.h"

namespace shale::driver {

// Prepares a module for Product::Source: construct it before the optimizer, and finish it after.
class SourceShaper {
 public:
  SourceShaper(const opt::Context& context, const Request& options, Result& result);
  void finish() const;

 private:
  const opt::Context& context_;
  const Request& options_;
  Result& result_;
  std::optional<opt::ValueNames> names_;
};

}  // namespace shale::driver
