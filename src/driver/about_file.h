// Makes a diagnostic outside of a compile, where there is no source location to report.
#pragma once

#include <string>
#include <utility>

#include "source/diagnostics.h"

namespace shale::driver {

inline Diagnostic about_file(std::string path, Severity severity, DiagnosticId id,
                             std::string text) {
  Diagnostic diagnostic;
  diagnostic.message = {severity, std::move(text), std::move(path), 0, 0, {}};
  diagnostic.id = id;
  return diagnostic;
}

}  // namespace shale::driver
