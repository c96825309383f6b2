#pragma once

#include "cli/arguments.h"

namespace shale::cli {

void write_error_stream(std::string_view text);

// Writes diagnostics to standard error: as text when they come, or as one JSON document at the end.
class Reporter {
 public:
  explicit Reporter(const Request& request) : request_(request) {}

  void add(std::vector<Diagnostic> diagnostics);
  void finish() const;

 private:
  const Request& request_;
  std::vector<Diagnostic> held_;
};

}  // namespace shale::cli
