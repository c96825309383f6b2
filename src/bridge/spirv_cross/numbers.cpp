// Shortens the float literals in the text that SPIRV-Cross writes.
#include <cctype>

#include "bridge/spirv_cross/compiling.h"

namespace shale::cross {
namespace {

size_t end_of_string(std::string_view code, size_t quote) {
  size_t at = quote + 1;
  while (at < code.size() && code[at] != '"') at += code[at] == '\\' ? 2 : 1;
  return std::min(at + 1, code.size());
}

}  // namespace

std::string with_short_numbers(std::string_view code) {
  const auto is_in_word = [](char c) { return std::isalnum(static_cast<u8>(c)) != 0 || c == '_'; };
  std::string result;
  for (size_t at = 0; at < code.size();) {
    size_t end = at + 1;
    while (is_in_word(code[at]) && end < code.size() && is_in_word(code[end])) ++end;
    if (code[at] == '"') end = end_of_string(code, at);
    std::string word(code.substr(at, end - at));
    double value = 0;
    if (std::isdigit(static_cast<u8>(code[at])) != 0 && code.substr(end).starts_with('.')) {
      end = at + parse_double(code.substr(at), value);
      word = code.substr(at, end - at);
      std::string brief = formatted("{}", static_cast<float>(value));
      if (brief.find('.') == std::string::npos)
        brief.insert(std::min(brief.find('e'), brief.size()), ".0");
      const bool is_double = code.substr(end).starts_with('l') || code.substr(end).starts_with('L');
      // A driver may parse the literal as a double first, and must still get the same float.
      double parsed = 0;
      parse_double(brief, parsed);
      if (!is_double && static_cast<float>(parsed) == value) word = brief;
    }
    result += word;
    at = end;
  }
  return result;
}

}  // namespace shale::cross
