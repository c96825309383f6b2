#define FMT_HEADER_ONLY
#include "base/text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace shale {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// The Damerau-Levenshtein distance, in which swapping two adjacent letters is one edit. Case is
// ignored.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row[b.size()];
}

}  // namespace

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

// libc++ had no std::from_chars for floats before version 20.
size_t parse_double(std::string_view text, double& value) {
  return fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data();
}

size_t parse_float(std::string_view text, float& value) {
  return fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data();
}

SpellingSuggestion::SpellingSuggestion(std::string_view misspelled)
    : misspelled_(misspelled), best_distance_(std::min<size_t>(misspelled.size() / 3, 3) + 1) {}

void SpellingSuggestion::offer(std::string_view candidate) {
  constexpr size_t kLongestName = 128;
  const auto [shorter, longer] = std::minmax({candidate.size(), misspelled_.size()});
  if (longer - shorter > best_distance_ || longer > kLongestName || candidate == misspelled_)
    return;
  const size_t distance = edit_distance(misspelled_, candidate);
  // If two names are equally near, neither is suggested.
  if (distance == best_distance_ && candidate != best_) best_.clear();
  if (distance >= best_distance_) return;
  best_distance_ = distance;
  best_ = candidate;
}

std::string SpellingSuggestion::hint() const {
  return best_.empty() ? "" : formatted("; did you mean '{}'?", best_);
}

}  // namespace shale
