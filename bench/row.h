#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.h"

namespace shale::bench {

// One row of a benchmark's table: a quantity that is measured on each job, for shale and for the
// tool that it is compared with.
class Row {
 public:
  Row(const char* title, const char* unit, double scale)
      : title_(title), unit_(unit), scale_(scale) {}

  static std::string heading(const char* title, const char* counted = "jobs") {
    return formatted("{:<34}{:>5}{:>20}{:>32}\n{:>49}{:>10}{:>14}{:>9}{:>9}\n", title, counted,
                     "median", "peer / shale", "shale", "peer", "geomean", "median", "least");
  }

  void add(double ours, double theirs) {
    ours_.push_back(ours);
    theirs_.push_back(theirs);
    ratios_.push_back(theirs / ours);
  }

  std::string text() const {
    if (ratios_.empty()) return "";
    double log_sum = 0;
    for (const double ratio : ratios_) log_sum += std::log(ratio);
    return formatted("{:<34}{:>5}{:>10.3f}{:>10.3f} {:<4}{:>9.2f}{:>9.2f}{:>9.2f}\n", title_,
                     ratios_.size(), median(ours_) * scale_, median(theirs_) * scale_, unit_,
                     std::exp(log_sum / static_cast<double>(ratios_.size())), median(ratios_),
                     *std::ranges::min_element(ratios_));
  }

 private:
  static double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  }

  const char* title_;
  const char* unit_;
  double scale_;
  std::vector<double> ours_, theirs_, ratios_;
};

}  // namespace shale::bench
