#pragma once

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

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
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

  template <class Field, class Value>
  bool set(std::string_view name, Field& field, Value given) {
    if (word == name) field = given;
    return word == name;
  }

  // `-Ivalue`, `--name=value`, or the value as the next argument.
  bool has_value(std::string_view name, bool glued = false) {
    if (!word.starts_with(name) || (!glued && word != name && word[name.size()] != '='))
      return false;
    value = word == name ? take(name) : word.substr(name.size() + (glued ? 0 : 1));
    if (value.empty()) throw UsageError{formatted("{} needs a value", name)};
    flag = name;
    return true;
  }

  std::string_view word, flag, value;

 private:
  std::span<const std::string_view> rest_;
};

}  // namespace shale::cli
