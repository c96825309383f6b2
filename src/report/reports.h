#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/analysis.h"

// Writes the results of `shale analyze` as text, JSON, HTML or a baseline.
namespace shale::report {

// The statistics and assembly listings that a real GPU driver reported for the shader.
struct DriverAnswer {
  std::string device;
  std::vector<std::pair<std::string, double>> figures;
  std::vector<std::pair<std::string, std::string>> listings;
};

struct CostReport {
  driver::Analysis analysis;

  std::optional<DriverAnswer> answer = {};
  std::shared_ptr<const CostReport> against = {};  // the report to compare with, if any
};

struct PipeNames {
  std::string_view column, words, key;
};
PipeNames names_of(cost::Pipe pipe, const cost::Core& core);
// Formats a whole number as it is, and any other with two or three decimals.
std::string figure(double value);
// Lists the figures that differ, as in "cycles 3 -> 2, work registers 8 -> 4".
std::string changes_between(const driver::Summary& before, const driver::Summary& after);

// The register count that reaches the next higher occupancy. At full occupancy, it is the largest
// count that keeps it.
struct OccupancyStep {
  u32 registers;
  double occupancy;
};
OccupancyStep next_step(const cost::Core& core, u32 registers);

std::string list_of_cores();
std::string text_report(const CostReport& report);
std::string comparison(const CostReport& report);

nlohmann::ordered_json json_of(const CostReport& report);
// Writes the reports in the JSON schema of Arm's malioc.
std::string json_report(std::span<const CostReport> reports);
std::string html_report(std::span<const CostReport> reports);

struct Verdict {
  std::string text;
  bool is_worse = false;
};
// `check_baseline` compares the reports with the baseline file at `path`, within `margin` percent.
// `updated_baseline` gives that file's new text. Both throw UsageError.
Verdict check_baseline(const std::string& path, std::span<const CostReport> reports, double margin);
std::string updated_baseline(const std::string& path, std::span<const CostReport> reports);

}  // namespace shale::report
