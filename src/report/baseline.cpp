// A baseline holds a few figures for each shader and core. Later releases must keep reading it.
#include <cerrno>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "options/usage_error.h"
#include "report/reports.h"

namespace shale::report {
namespace {

using SortedJson = nlohmann::json;  // keys are sorted, so that updates give small diffs

constexpr int kVersion = 1;

SortedJson figures_of(const driver::Analysis& analysis) {
  constexpr double kPrecision = 1e4;
  const driver::Summary summary = analysis.summary();
  SortedJson figures = {{"cycles", std::round(summary.cycles * kPrecision) / kPrecision},
                        {"work_registers", summary.work_registers},
                        {"stack_bytes", summary.stack_bytes}};
  if (analysis.core->is(cost::Family::Rdna)) figures["instructions"] = summary.instructions;
  return figures;
}

// Normalizes the path, so that `./a.frag` and `a.frag` share one entry.
std::string key_of(const std::string& path) {
  return std::filesystem::path(path).lexically_normal().generic_string();
}

SortedJson read_baseline(const std::string& path, bool may_be_missing) {
  const FileContents file = read_old_output(path);
  if (file.error == ENOENT && may_be_missing)
    return {{"version", kVersion}, {"shaders", SortedJson::object()}};
  if (file.error != 0)
    throw options::UsageError{formatted("cannot read the baseline '{}': {}{}", path,
                                        describe_file_error(file.error),
                                        file.error == ENOENT ? "; --update makes one" : "")};
  const auto refuse = [&](std::string_view cause) {
    throw options::UsageError{
        formatted("'{}' is not a baseline that this shale can read: {}", path, cause)};
  };
  if (const char* why = why_not_source_text(file.bytes)) refuse(why);
  SortedJson baseline;
  try {
    baseline = SortedJson::parse(file.bytes);
  } catch (const SortedJson::exception& error) {
    refuse(std::string_view(error.what()).substr(std::string_view(error.what()).find(' ') + 1));
  }
  if (!baseline.is_object() || !baseline["version"].is_number() || !baseline["shaders"].is_object())
    refuse("it needs 'version' and 'shaders'");
  if (baseline["version"] != kVersion)
    refuse(formatted("its version is {}, and not {}", baseline["version"].dump(), kVersion));
  for (const auto& shader : baseline["shaders"].items()) {
    const auto holds_figures = [](const SortedJson& core) {
      return core.is_object() && std::all_of(core.begin(), core.end(), [](const SortedJson& each) {
               return each.is_number();
             });
    };
    if (!shader.value().is_object() ||
        !std::all_of(shader.value().begin(), shader.value().end(), holds_figures))
      refuse(formatted("'{}' must have numbers under the name of each core", shader.key()));
  }
  return baseline;
}

}  // namespace

Verdict check_baseline(const std::string& path, std::span<const CostReport> reports,
                       double margin) {
  SortedJson baseline = read_baseline(path, false);
  Verdict verdict;
  u32 worse = 0, better = 0, unknown = 0;
  for (const CostReport& report : reports) {
    const driver::Analysis& analysis = report.analysis;
    const SortedJson& before =
        baseline["shaders"][key_of(analysis.path)][std::string(analysis.core->name)];
    const SortedJson figures = figures_of(analysis);
    std::string changes;
    bool is_worse = false;
    for (const auto& each : figures.items()) {
      if (!before.contains(each.key())) continue;
      const double from = before[each.key()], to = each.value();
      if (std::abs(to - from) <= from * margin / 100) continue;
      is_worse = is_worse || to > from;
      changes += formatted("{} {} {} -> {}", changes.empty() ? "" : ",", each.key(), figure(from),
                           figure(to));
    }
    if (before.is_null()) changes = " not in the baseline";
    if (changes.empty()) continue;
    ++(before.is_null() ? unknown : is_worse ? worse : better);
    verdict.text += formatted("{}: {} on {}:{}\n",
                              before.is_null() ? "new"
                              : is_worse       ? "WORSE"
                                               : "better",
                              analysis.path, analysis.core->name, changes);
  }
  verdict.text += formatted("{} worse, {} better, {} new and {} within {}%, by estimate\n", worse,
                            better, unknown, reports.size() - worse - better - unknown, margin);
  verdict.is_worse = worse != 0;
  return verdict;
}

std::string updated_baseline(const std::string& path, std::span<const CostReport> reports) {
  SortedJson baseline = read_baseline(path, true);
  for (const CostReport& report : reports)
    baseline["shaders"][key_of(report.analysis.path)][std::string(report.analysis.core->name)] =
        figures_of(report.analysis);
  try {
    return baseline.dump(2) + '\n';
  } catch (const SortedJson::type_error&) {
    throw options::UsageError{"a baseline can hold only paths that are UTF-8"};
  }
}

}  // namespace shale::report
