#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "base/attributes.h"

namespace shale {

// All formatting goes through this function, so {fmt}'s templates are compiled only once.
SHALE_COLD std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

// Changes only the ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

// These read a decimal number at the start of `text`, correctly rounded and whatever the locale.
// They take "inf" and "nan" but no leading '+'. Too large a number gives an infinity, and too small
// a one gives zero. They return the length that was read, which is 0 if no number is there.
size_t parse_double(std::string_view text, double& value);
size_t parse_float(std::string_view text, float& value);

// Finds the name that a misspelled one most likely meant: the offered name with the least edit
// distance, if that is small enough and no other name is as near.
class SpellingSuggestion {
 public:
  explicit SpellingSuggestion(std::string_view misspelled);
  void offer(std::string_view candidate);
  // A suffix for an error message: "; did you mean 'x'?". It is empty if no name is near enough.
  std::string hint() const;
  const std::string& best() const { return best_; }

 private:
  std::string_view misspelled_;
  std::string best_;
  size_t best_distance_;
};

}  // namespace shale
