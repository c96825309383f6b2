// Delivers a command's diagnostics to the user, as text or as JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/about_file.h"
#include "options/invocation.h"

namespace shale::report {

// The id that tools see: the name of the diagnostic's -W flag if it has one, else its kind.
inline std::string_view id_of(const Diagnostic& diagnostic) {
  if (diagnostic.message.severity == Severity::Remark) return "remark";
  return diagnostic.warning_name.empty() ? name_of(diagnostic.id) : diagnostic.warning_name;
}

// An error about the file at `path` that is not a fault in its shader.
inline Diagnostic usage_diagnostic(const std::string& path, const std::string& message) {
  return driver::about_file(path, Severity::Error, DiagnosticId::Usage, message);
}

// Prints text diagnostics to standard error at once. JSON diagnostics, and those that go to a file,
// are collected and written by finish().
class Reporter {
 public:
  explicit Reporter(const options::Invocation& invocation) : invocation_(invocation) {}

  void add(std::vector<Diagnostic> diagnostics);
  // Throws UsageError if the file of messages cannot be written.
  void finish() const;

 private:
  const options::Invocation& invocation_;
  std::vector<Diagnostic> for_json_;
  std::string for_file_;
};

}  // namespace shale::report
