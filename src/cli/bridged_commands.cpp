#include "cli/bridged_commands.h"

#include <algorithm>
#include <utility>

#include "driver/driver_statistics.h"
#include "driver/spirv_input.h"
#include "os/paths.h"

namespace shale::cli {

int compile_command(Invocation& invocation) {
  return compile_all(invocation, [&](const std::string& path, const FileContents& source,
                                     const driver::Request& request) {
    driver::Result result = driver::compile_any(path, source, request);
    const auto add = [&](const std::vector<Diagnostic>& diagnostics) {
      for (const Diagnostic& diagnostic : diagnostics) {
        result.diagnostics.push_back(diagnostic);
        if (diagnostic.message.severity == Severity::Error) result.succeeded = false;
      }
    };
    if (!result.succeeded || (result.words.empty() && !result.glsl_form)) return result;
    if (invocation.validates) add(driver::validate_output(path, result, request));
    if (!invocation.verifies || !result.succeeded) return result;
    driver::Verification verification = driver::verify(path, source, request, result);
    if (verification.job) {
      write_result(invocation, job_path_for(path), jobs::write_job_file(*verification.job));
      verification.diagnostics.back().notes.push_back(
          {Severity::Note,
           formatted("the job that shows it is in '{}'", job_path_for(path)),
           {},
           0,
           0,
           {}});
    }
    add(verification.diagnostics);
    return result;
  });
}

report::DriverAnswer ask_driver(const std::vector<u32>& module, const std::string& entry,
                                const std::string& device, const std::string& amd_family) try {
  device::Statistics statistics = driver::ask_driver(module, {device, amd_family, entry, true});
  report::DriverAnswer answer{statistics.device, {}, {}};
  for (const auto& [name, value] : statistics.figures) answer.figures.emplace_back(name, value);
  for (auto& [name, text] : statistics.listings)
    answer.listings.emplace_back(name, std::move(text));
  return answer;
} catch (const jobs::Refusal& refusal) {
  throw UsageError{refusal.message};
}

Input with_entry(Input input, std::span<const std::string> entries) {
  if (entries.size() == 1) input.entry = entries[0];
  return input;
}

std::vector<driver::Runnable> load_input(const Invocation& invocation, const Input& input,
                                         std::span<const std::string> entries, Reporter& reporter) {
  Invocation for_ir = invocation;
  for_ir.request.output.product = driver::Product::Ir;
  driver::Result result;
  try {
    result = compile_input(for_ir, with_entry(input, entries), driver::compile_for_running);
  } catch (const UsageError& error) {
    throw UsageError{formatted("{}: {}", input.path, error.message)};
  }
  reporter.add(std::move(result.diagnostics));
  if (!result.succeeded) return {};
  const std::vector<driver::Runnable> all = driver::runnables_of(input.path, result);
  std::vector<driver::Runnable> wanted;
  std::string names;
  for (const driver::Runnable& each : all) {
    const bool has_stage =
        !input.forced_stage || info(*input.forced_stage).model == each.entry->model;
    // A GLSL shader has one entry point, and it is always called main.
    const bool has_name = entries.empty() || language_of(input) == driver::Language::Glsl ||
                          std::ranges::count(entries, each.entry->name) != 0;
    if (has_stage && has_name) wanted.push_back(each);
    names += formatted("{}'{}'", names.empty() ? "" : ", ", each.entry->name);
  }
  if (wanted.empty())
    throw UsageError{
        formatted("'{}' has no entry point of that name and stage; it has {}", input.path, names)};
  return wanted;
}

std::string job_path_for(const std::string& shader_path) {
  return std::string(os::file_name_of(shader_path)) + ".diff.yaml";
}

}  // namespace shale::cli
