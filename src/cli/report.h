#pragma once

#include "options/arguments.h"

namespace shale::cli {

// The id by which tools know a diagnostic: the name of its -W flag if it has one, else its kind.
std::string_view id_of(const Diagnostic& diagnostic);

void write_error_stream(std::string_view text);

// Writes diagnostics to standard error: as text when they come, or as one JSON document at the end.
// If the request names a file for them, the text goes there at the end.
class Reporter {
 public:
  explicit Reporter(const Invocation& invocation) : invocation_(invocation) {}

  void add(std::vector<Diagnostic> diagnostics);
  void finish() const;

 private:
  const Invocation& invocation_;
  std::vector<Diagnostic> held_;
  std::string text_;  // for the file of messages
};

}  // namespace shale::cli
