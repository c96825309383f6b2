#include "api/calling.h"

#include "base/limits.h"

namespace shale::api {
namespace {

using cli::UsageError;

cli::Invocation request_of(const Call& call) {
  cli::Invocation invocation = call.invocation;
  // The path goes in apart, since it may look like a flag. HLSL's flags follow from its ending.
  std::vector<std::string_view> arguments(call.flags.begin(), call.flags.end());
  const bool is_hlsl = cli::language_of({call.path, {}, {}}) == driver::Language::Hlsl;

  arguments.emplace_back(is_hlsl ? "source.hlsl" : "source.in");
  cli::parse_arguments(arguments, invocation);
  if (invocation.inputs.empty()) throw UsageError{formatted("{} needs a value", call.flags.back())};
  if (invocation.inputs.size() > 1)
    throw UsageError{formatted("'{}' is not a flag", invocation.inputs[0].path)};
  if (!invocation.output.empty() || invocation.dependencies != cli::Dependencies::None ||
      !invocation.dependency_path.empty() || !invocation.dependency_target.empty() ||
      invocation.format != cli::WordFormat::Binary || invocation.links || invocation.verifies ||
      invocation.verify_ir || !invocation.print_ir_after.empty() || invocation.wants_help ||
      invocation.wants_version)
    throw UsageError{
        "-o, -M, -mfmt, --link, --verify and the flags that print are only for the command line"};
  invocation.inputs[0].path = call.path;
  cli::check_language(invocation, invocation.inputs[0]);
  return invocation;
}

Outcome outcome_of(driver::Result result) {
  Outcome outcome{std::move(result), {}};
  for (const Diagnostic& diagnostic : outcome.diagnostics)
    outcome.messages += render(diagnostic, false);
  if (!outcome.succeeded) outcome.words = {};
  if (!outcome.succeeded) outcome.text = {};
  return outcome;
}

}  // namespace

std::string_view Outcome::output() const {
  if (words.empty() || !text.empty()) return text;
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(u32)};
}

Outcome failure(const std::string& path, const std::string& message) {
  driver::Result result;
  result.diagnostics.push_back({{Severity::Error, message, path, 0, 0, {}}, {}, {}});
  return outcome_of(std::move(result));
}

Outcome perform(const Call& call) try {
  const cli::Invocation invocation = request_of(call);
  driver::Request options = cli::options_for(invocation, invocation.inputs[0]);
  if (call.adjust) call.adjust(options);
  if (call.source.size() > limits::kSourceBytes)
    return failure(call.path, "the source is too large");
  return outcome_of(
      compile_linked(invocation, call.path, {std::string(call.source), {}, 0}, options));
} catch (const UsageError& error) {
  Outcome outcome = failure(call.path, error.message);
  outcome.is_misuse = true;
  return outcome;
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& error) {
  return failure(call.path, formatted("internal error: {}", error.what()));
}

}  // namespace shale::api
