#include <algorithm>
#include <charconv>

#include "front/common/pp/token.h"

namespace shale::pp {

std::string string_contents(std::string_view quoted) {
  constexpr std::string_view kLetters = "abfnrtv", kMeanings = "\a\b\f\n\r\t\v";
  std::string text;
  const char* end = quoted.data() + quoted.size() - 1;
  for (const char* at = quoted.data() + 1; at < end;) {
    if (*at++ != '\\') {
      text += at[-1];
      continue;
    }
    const bool hex = *at == 'x';
    u32 code = 0;
    const auto [after, error] =
        std::from_chars(at + (hex ? 1 : 0), std::min(at + 3, end), code, hex ? 16 : 8);
    if (error == std::errc()) {
      text += static_cast<char>(code);
      at = after;
    } else {
      const size_t known = kLetters.find(*at);
      text += known == std::string_view::npos ? *at : kMeanings[known];
      ++at;
    }
  }
  // A SPIR-V string ends at its first zero.
  return text.substr(0, text.find('\0'));
}

}  // namespace shale::pp
