#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"

namespace shale::cli {

// Wrong usage, or a file that cannot be read or written.
struct UsageError {
  std::string message;
};

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

template <class Value, size_t N>
Value choose(std::string_view flag, std::string_view given, const Choice<Value> (&choices)[N]) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == given) return value;
    names += formatted("{}{}", names.empty() ? "" : ", ", name);
  }
  throw UsageError{formatted("'{}' is not a value of {}, which takes: {}", given, flag, names)};
}

// An integer may have a base other than 10.
template <class Number, class... Radix>
std::optional<Number> whole_number(std::string_view text, Radix... base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// Words may be quoted. Throws UsageError.
std::vector<std::string> split_words(const std::string& line);

// Steps through a command line. glslc's flags are glued to their values, and some apply only to
// the files after them, so a general option parser does not fit.
class FlagReader {
 public:
  explicit FlagReader(std::span<const std::string_view> arguments) : rest_(arguments) {}

  bool next() {
    if (rest_.empty()) return false;
    word = take("");
    return true;
  }

  std::string_view take(std::string_view for_flag) {
    if (rest_.empty()) throw UsageError{formatted("{} needs a value", for_flag)};
    const std::string_view first = rest_[0];
    rest_ = rest_.subspan(1);
    return first;
  }

  std::string_view peek() const { return rest_.empty() ? "" : rest_[0]; }
  bool is_next_empty() const { return !rest_.empty() && rest_[0].empty(); }

  template <class Field, class Value>
  bool set(std::string_view name, Field& field, Value given) {
    if (word == name) field = given;
    return word == name;
  }

  bool is_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, word) != names.end();
  }

  // The value is the next argument, or follows spaces in this one. It may also follow the name
  // directly if `glued`, and else an equals sign.
  bool has_value(std::string_view name, bool glued = false) {
    return word.starts_with(name) && read_value(name, glued);
  }

  std::string_view word, flag, value;

 private:
  bool read_value(std::string_view name, bool glued);

  std::span<const std::string_view> rest_;
};

}  // namespace shale::cli
