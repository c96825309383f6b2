#pragma once

#include <nlohmann/json_fwd.hpp>

#include "driver/analysis.h"

namespace shale::cli {

struct DriverAnswer {
  std::string device;
  std::vector<std::pair<std::string, double>> figures;
  std::vector<std::pair<std::string, std::string>> listings;
};

struct CostReport {
  driver::Analysis analysis;

  std::optional<DriverAnswer> answer = {};
  std::shared_ptr<const CostReport> against = {};
};

struct PipeNames {
  std::string_view column, words, key;
};
PipeNames names_of(cost::Pipe pipe, const cost::Core& core);
// A whole number, or one with two or three decimals.
std::string figure(double value);
// "cycles 3 -> 2, work registers 8 -> 4", of those that differ.
std::string changes_between(const driver::Summary& before, const driver::Summary& after);

// The step of occupancy that is next: fewer registers for a higher one, else the most for this one.
struct OccupancyStep {
  u32 registers;
  double occupancy;
};
OccupancyStep next_step(const cost::Core& core, u32 registers);

std::string list_of_cores();
std::string text_report(const CostReport& report);
std::string comparison(const CostReport& report);

nlohmann::ordered_json json_of(const CostReport& report);
// In the schema of Arm's malioc.
std::string json_report(std::span<const CostReport> reports);
std::string html_report(std::span<const CostReport> reports);

struct Verdict {
  std::string text;
  bool is_worse = false;
};
// Each throws UsageError. `margin` is in percent.
Verdict check_baseline(const std::string& path, std::span<const CostReport> reports, double margin);
std::string updated_baseline(const std::string& path, std::span<const CostReport> reports);

}  // namespace shale::cli
