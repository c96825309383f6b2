#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace shale {

// The one place that instantiates {fmt}, which keeps it out of start-up and of build times.
[[gnu::cold]] std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

std::string lower_case(std::string_view text);

// Remembers, of the names offered, the one that a misspelled name most likely meant.
class SpellingSuggestion {
 public:
  explicit SpellingSuggestion(std::string_view misspelled);
  void offer(std::string_view candidate);
  // "; did you mean 'x'?", or nothing.
  std::string hint() const;

 private:
  std::string_view misspelled_;
  std::string best_;
  size_t best_distance_;
};

}  // namespace shale
