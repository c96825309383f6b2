#include "conformance/suite.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <iterator>
#include <sstream>
#include <thread>

namespace shale::test {

std::string read_or_throw(const std::string& path) {
  FileContents file = read_file(path);
  if (file.error != 0)
    throw std::runtime_error(
        formatted("cannot read '{}': {}", path, describe_file_error(file.error)));
  return std::move(file.bytes);
}

Texts split(const std::string& text, char separator) {
  Texts parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Texts words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<Texts> read_manifest(const std::string& folder) {
  std::vector<Texts> rows;
  for (const std::string& line : split(read_or_throw(folder + "/manifest.tsv"), '\n'))
    rows.push_back(split(line, '\t'));
  rows.erase(rows.begin());
  return rows;
}

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

bool is_shaders_fault(std::string_view diagnostic_id) {
  using enum DiagnosticId;
  return std::ranges::none_of(std::array{Unsupported, Limit, Usage, MissingInclude},
                              [&](DiagnosticId id) { return name_of(id) == diagnostic_id; });
}

const Diagnostic* first_cause(const std::vector<Diagnostic>& diagnostics) {
  const auto found = std::ranges::find_if(diagnostics, [](const Diagnostic& each) {
    return each.message.severity == Severity::Error || each.id == DiagnosticId::Unsupported;
  });
  return found != diagnostics.end() ? &*found : nullptr;
}

std::string rejection_fault(const std::vector<Diagnostic>& diagnostics) {
  const Diagnostic* cause = first_cause(diagnostics);
  if (cause == nullptr) return "no error is reported";
  const std::string_view id = name_of(cause->id);
  return is_shaders_fault(id) ? "" : formatted("it is refused as {}: {}", id, cause->message.text);
}

Tally::Tally(const std::string& known_failures_path, bool is_lenient) : is_lenient_(is_lenient) {
  if (known_failures_path.empty()) return;
  for (const std::string& line : split(read_or_throw(known_failures_path), '\n')) {
    if (!line.empty() && !line.starts_with('#')) known_.insert(line);
  }
}

void Tally::record(const std::string& name, const std::string& fault, const std::string& kind) {
  scores_[kind].first += fault.empty() ? 1 : 0;
  ++scores_[kind].second;
  const bool is_known = known_.erase(name) != 0;
  if (is_known != fault.empty() || (is_known && is_lenient_)) {
    ++(fault.empty() ? passed_ : skipped_);
    return;
  }
  ++failed_;
  say(formatted("FAILED {}: {}", name,
                is_known ? "it passes, so take it off the list of known failures" : fault));
}

void Tally::skip(const std::string& name, const std::string& reason) {
  ++skipped_;
  known_.erase(name);
  say(formatted("SKIPPED {}: {}", name, reason));
}

int Tally::finish(const char* title) {
  for (const std::string& name : known_)
    say(formatted("FAILED {}: it is listed as a known failure, but there is no such test", name));
  failed_ += size32(known_);
  for (const auto& [kind, score] : scores_) {
    if (!kind.empty())
      say(formatted("{}: {} of {} ({:.1f}%)", kind, score.first, score.second,
                    100.0 * score.first / score.second));
  }
  say(formatted("{}: {} passed, {} failed, {} skipped", title, passed_, failed_, skipped_));
  return failed_ == 0 && passed_ != 0 ? 0 : 1;
}

void run_job(jobs::Job& job, std::span<const Words> modules, bool on_device) {
  on_device = on_device || job.needs_device() || modules.size() > 2;
  std::vector<driver::Runnable> shaders;
  std::vector<exec::Stage> stages;
  std::vector<device::Shader> for_device;
  for (const Words& module : modules) {
    const driver::Runnable& shader =
        shaders.emplace_back(driver::read_runnables("module", module).at(0));
    stages.push_back(shader.stage());
    if (on_device) for_device.push_back(driver::device_shader(shader, module, job.specializations));
  }
  if (on_device) return driver::run_on_device(device(), job, std::move(for_device));
  exec::Settings settings;
  settings.allows_undefined_math = true;
  settings.threads = std::thread::hardware_concurrency();
  exec::Pipeline(stages, job.specializations, jobs::kDefaultWaveSize).run(job, settings);
}

}  // namespace shale::test
