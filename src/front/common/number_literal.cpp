#include "front/common/number_literal.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/text.h"

namespace shale::front {
namespace {

// Whether narrowing `value` gives the same float as rounding the digits that it was read from. That
// can fail only if the double lies exactly halfway between two floats. The test of its bits holds
// for normal floats alone.
bool narrows_like_its_digits(double value) {
  using Float = std::numeric_limits<float>;
  constexpr u64 kHalf = u64{1} << (std::numeric_limits<double>::digits - Float::digits - 1);
  return value == 0 || (value >= Float::min() && value <= Float::max() &&
                        std::bit_cast<u64>(value) % (2 * kHalf) != kHalf);
}

NumberLiteral read_decimal_float(std::string_view text) {
  NumberLiteral number;
  number.is_float = true;
  const size_t length = parse_double(text, number.as_double);
  if (narrows_like_its_digits(number.as_double)) {
    number.as_float = static_cast<float>(number.as_double);
  } else {
    parse_float(text, number.as_float);
  }
  if (length == 0) number.fault = NumberLiteral::Fault::NoDigits;
  number.suffix = text.substr(length);
  return number;
}

// Rounds `mantissa * 2^exponent` to the nearest value of the type, and to even on a tie.
template <class Float>
Float round_binary(u64 mantissa, i64 exponent) {
  using Limits = std::numeric_limits<Float>;
  const i64 dropped = std::max(static_cast<i64>(std::bit_width(mantissa)) - Limits::digits,
                               Limits::min_exponent - Limits::digits - exponent);
  if (dropped >= 64) return 0;
  if (dropped > 0) {
    const u64 half = u64{1} << (dropped - 1), rest = mantissa & (2 * half - 1);
    mantissa >>= dropped;
    exponent += dropped;
    if (rest > half || (rest == half && mantissa % 2 == 1)) ++mantissa;
  }
  return std::ldexp(static_cast<Float>(mantissa),
                    static_cast<int>(std::min<i64>(exponent, Limits::max_exponent)));
}

// Reads a literal such as 0x1.8p3, which is 12.
NumberLiteral read_hex_float(std::string_view text) {
  NumberLiteral number;
  number.is_float = true;
  number.radix = 16;
  const char *at = text.data() + 2, *last = text.data() + text.size();
  u64 mantissa = 0;
  i64 exponent = 0;
  bool has_digits = false, is_fraction = false;
  for (; at != last; ++at) {
    if (*at == '.' && !std::exchange(is_fraction, true)) continue;
    u64 digit = 0;
    if (std::from_chars(at, at + 1, digit, 16).ec != std::errc()) break;
    has_digits = true;
    // Once the mantissa is full, further digits can only break a rounding tie: keep a sticky bit.
    const bool is_full = mantissa >> 58 != 0;
    mantissa = is_full ? mantissa | (digit != 0 ? 1 : 0) : mantissa * 16 + digit;
    exponent += (is_full ? 4 : 0) - (is_fraction ? 4 : 0);
  }
  if (last - at > 1 && (*at | 0x20) == 'p') {
    const bool is_negative = at[1] == '-';
    u32 power = UINT32_MAX;  // from_chars leaves this value if the exponent overflows
    const auto [end, error] =
        std::from_chars(at + (is_negative || at[1] == '+' ? 2 : 1), last, power);
    if (error != std::errc::invalid_argument) {
      exponent += is_negative ? -i64{power} : i64{power};
      at = end;
    }
  }
  if (!has_digits) number.fault = NumberLiteral::Fault::NoDigits;
  number.as_double = round_binary<double>(mantissa, exponent);
  number.as_float = round_binary<float>(mantissa, exponent);
  number.suffix = {has_digits ? at : text.data() + 1, last};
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
               ? read_hex_float(text)
               : read_integer_digits(text, 16);
  }
  if (prefix == 'b' && syntax.binary_integers) return read_integer_digits(text, 2);
  return std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e' || c == 'E'; })
             ? read_decimal_float(text)
             : read_integer_digits(text, prefix != '\0' ? 8 : 10);
}

}  // namespace shale::front
