#include "driver/skipped_validation.h"

namespace shale::driver {

void warn_of_skipped_validation(Result& result, const std::string& path, const Request& request,
                                std::string_view reason) {
  result.needs_validation = false;
  if (request.reporting.warnings == WarningPolicy::Ignore) return;
  const bool is_error = request.reporting.warnings == WarningPolicy::MakeErrors;
  result.succeeded = result.succeeded && !is_error;
  Diagnostic& diagnostic = result.diagnostics.emplace_back();
  diagnostic.message.severity = is_error ? Severity::Error : Severity::Warning;
  diagnostic.message.text = formatted("the inline SPIR-V was not validated: {}", reason);
  diagnostic.message.path = path;
  diagnostic.id = DiagnosticId::Unsupported;
}

}  // namespace shale::driver
