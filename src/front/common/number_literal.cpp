#include "front/common/number_literal.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace shale::front {
namespace {

NumberLiteral read_float_digits(std::string_view text, bool is_hex) {
  NumberLiteral number;
  number.is_float = true;
  number.radix = is_hex ? 16 : 10;
  const char *first = text.data() + (is_hex ? 2 : 0), *last = text.data() + text.size();
  const std::chars_format format = is_hex ? std::chars_format::hex : std::chars_format::general;
  const auto [end, error] = std::from_chars(first, last, number.as_double, format);
  if (error == std::errc::invalid_argument) number.fault = NumberLiteral::Fault::NoDigits;
  if (error == std::errc::result_out_of_range)
    number.as_double = text.find('-') == std::string_view::npos ? HUGE_VAL : 0;
  if (std::from_chars(first, end, number.as_float, format).ec != std::errc())
    number.as_float = static_cast<float>(number.as_double);
  number.suffix = {end, last};
  return number;
}

NumberLiteral read_integer_digits(std::string_view text, u8 radix) {
  NumberLiteral number;
  number.radix = radix;
  const char *first = text.data() + (radix == 16 || radix == 2 ? 2 : 0),
             *last = text.data() + text.size();
  const auto [end, error] = std::from_chars(first, last, number.integer, radix);
  if (error == std::errc::invalid_argument) number.fault = NumberLiteral::Fault::NoDigits;
  if (error == std::errc::result_out_of_range) number.fault = NumberLiteral::Fault::TooLarge;
  number.suffix = {end, last};
  return number;
}

}  // namespace

NumberLiteral read_number_literal(std::string_view text, NumberSyntax syntax) {
  // The character after a leading zero, in lower case.
  const char prefix = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (prefix == 'x') {
    return syntax.hex_floats && text.find_first_of("pP") != std::string_view::npos
               ? read_float_digits(text, true)
               : read_integer_digits(text, 16);
  }
  if (prefix == 'b' && syntax.binary_integers) return read_integer_digits(text, 2);
  return std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e' || c == 'E'; })
             ? read_float_digits(text, false)
             : read_integer_digits(text, prefix != '\0' ? 8 : 10);
}

}  // namespace shale::front
