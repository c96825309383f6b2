#include "api/compile.h"

#include <exception>
#include <new>

#include "base/limits.h"
#include "driver/about_file.h"
#include "options/usage_error.h"
#include "output/formats.h"

namespace shale::api {
namespace {

driver::Result failed_result(const std::string& path, const std::string& message, DiagnosticId id) {
  driver::Result result;
  result.diagnostics.push_back(driver::about_file(path, Severity::Error, id, message));
  return result;
}

Outcome with_messages(driver::Result result) {
  Outcome outcome{std::move(result), {}};
  for (const Diagnostic& diagnostic : outcome.diagnostics) {
    outcome.messages += render(diagnostic, false);
    outcome.is_misuse = outcome.is_misuse || diagnostic.id == DiagnosticId::Usage;
  }
  if (!outcome.succeeded) {
    outcome.words = {};
    outcome.text = {};
  }
  return outcome;
}

}  // namespace

std::string_view Outcome::output() const {
  return words.empty() || !text.empty() ? text : output::bytes_of(words);
}

driver::Result compile_source(const std::string& path, std::string_view source,
                              const driver::Request& request, bool validates) {
  if (source.size() > limits::kSourceBytes)
    return failed_result(path, "the source is too large", DiagnosticId::Limit);
  return compile_in_this_library(path, {std::string(source), {}, 0}, request, validates);
}

Outcome outcome_of(const std::string& path, const std::function<driver::Result()>& compile) try {
  return with_messages(compile());
} catch (const options::UsageError& error) {
  return failure(path, error.message, DiagnosticId::Usage);
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& error) {
  return failure(path, formatted("internal error: {}", error.what()), DiagnosticId::Unsupported);
}

Outcome failure(const std::string& path, const std::string& message, DiagnosticId id) {
  return with_messages(failed_result(path, message, id));
}

}  // namespace shale::api
