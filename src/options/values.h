// Reads the values of flags: choices, numbers, sizes and versions. Where a function takes `flag`,
// it throws a UsageError that names that flag if the text is not such a value.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "base/whole_number.h"
#include "front/glsl/language.h"
#include "options/usage_error.h"

namespace shale::options {

// `allowed` is the list that the message offers, such as "text, json".
[[noreturn]] void refuse_value(std::string_view flag, std::string_view given,
                               std::string_view allowed);

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

// Gives the value of the choice whose name is `given`.
template <class Value, size_t N>
Value choose(std::string_view flag, std::string_view given, const Choice<Value> (&choices)[N]) {
  for (const auto& [name, value] : choices) {
    if (name == given) return value;
  }
  std::string names;
  for (const Choice<Value>& choice : choices) (names += names.empty() ? "" : ", ") += choice.name;
  refuse_value(flag, given, names);
}

template <class Integer>
Integer parse_number(std::string_view flag, std::string_view text, Integer least = 0) {
  const std::optional<Integer> number = whole_number<Integer>(text);
  if (!number || *number < least)
    throw UsageError{formatted("{} takes a whole number from {} up, not '{}'", flag, least, text)};
  return *number;
}

bool is_identifier(std::string_view text);

// Splits at each separator, and trims white space from the parts.
std::vector<std::string_view> split(std::string_view text, char separator);

using Triple = std::array<u32, 3>;

// Reads "8", "8,4" or "8x4x2". Each number must be at least `least`, and a missing number defaults
// to `omitted`.
Triple parse_triple(std::string_view flag, std::string_view text, u32 least = 1, u32 omitted = 1);

struct Assignment {
  std::string name, value;
};

// Reads "450", "450core" or "310es".
glsl::Version parse_glsl_version(std::string_view flag, std::string_view text);

// Gives the newest SPIR-V 1.x that a version such as "vulkan1.2" accepts. `other_names` lists the
// other values that the flag takes, for the message.
u32 parse_vulkan_version(std::string_view flag, std::string_view text,
                         std::string_view other_names);

// Gives the x of SPIR-V 1.x from `prefix` followed by "1.x", or nothing.
std::optional<u32> spirv_minor_named(std::string_view prefix, std::string_view text);
u32 parse_spirv_version(std::string_view flag, std::string_view prefix, std::string_view text);

}  // namespace shale::options
