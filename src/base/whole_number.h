#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace shale {

// Gives nothing unless all of `text` is an integer that fits.
template <class Integer>
std::optional<Integer> whole_number(std::string_view text, int base = 10) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

}  // namespace shale
