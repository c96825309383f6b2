#include <charconv>
#include <cmath>

#include "front/hlsl/expressions.h"

namespace shale::hlsl {
namespace {

Term float_literal(Context& context, std::string_view text, bool hex, Loc loc) {
  const char* first = text.begin() + (hex ? 2 : 0);
  const std::chars_format format = hex ? std::chars_format::hex : std::chars_format::general;
  double value = 0;
  const auto [end, error] = std::from_chars(first, text.end(), value, format);
  if (error == std::errc::result_out_of_range)
    value = text.find('-') == std::string_view::npos ? HUGE_VAL : 0;
  const std::string suffix = lower_case({end, text.end()});
  Base base = context.options.version > 2021 ? Base::Float : Base::LiteralFloat;
  if (suffix == "f") {
    base = Base::Float;
  } else if (suffix == "h") {
    base = context.options.native_16bit ? Base::Float16 : Base::Half;
  } else if (suffix == "l") {
    base = Base::Double;
  } else if (!suffix.empty()) {
    context.fail(loc, "'{}' is not a valid number", text);
  }
  // Reading a float as a double first could round it twice.
  if (float single = 0; scalar_of(base) == Scalar::F32 &&
                        std::from_chars(first, end, single, format).ec == std::errc())
    value = single;
  return context.constant(
      context.module.scalar(scalar_of(base), encode_float(value, scalar_of(base))),
      context.types.scalar(base), loc);
}

Term integer_literal(Context& context, std::string_view text, int radix, Loc loc) {
  u64 value = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (radix == 16 || radix == 2 ? 2 : 0), text.end(), value, radix);
  if (error == std::errc::result_out_of_range)
    context.fail(loc, "'{}' does not fit in 64 bits", text);
  const std::string suffix = lower_case({end, text.end()});
  const bool is_long = suffix == "l" || suffix == "ll";
  const bool is_long_unsigned =
      suffix == "ul" || suffix == "lu" || suffix == "ull" || suffix == "llu";
  if (error != std::errc() || !(suffix.empty() || suffix == "u" || is_long || is_long_unsigned))
    context.fail(loc, "'{}' is not a valid number", text);
  Base base = Base::LiteralInt;
  if (is_long_unsigned || value > INT64_MAX) {
    base = Base::Uint64;
  } else if (suffix == "u") {
    base = value > UINT32_MAX ? Base::Uint64 : Base::Uint;
  } else if (is_long) {
    base = Base::Int64;
  } else if (context.options.version > 2021) {
    base = value <= INT32_MAX                   ? Base::Int
           : value <= UINT32_MAX && radix != 10 ? Base::Uint
                                                : Base::Int64;
  }
  return context.integer(static_cast<i64>(value), context.types.scalar(base), loc);
}

Term character_literal(Context& context, std::string_view text, Loc loc) {
  const std::string contents = pp::string_contents(text);
  if (contents.size() > 1) context.fail(loc, "{} is more than one character", text);
  return context.integer(static_cast<signed char>(contents[0]), context.types.uint, loc);
}

}  // namespace

Term number_literal(Context& context, std::string_view text, Loc loc, std::string_view& swizzle) {
  if (text[0] == '\'') return character_literal(context, text, loc);
  for (size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
    if (dot + 1 == text.size() || (text[dot + 1] != 'x' && text[dot + 1] != 'r')) continue;
    swizzle = text.substr(dot + 1);
    text = text.substr(0, dot);
    break;
  }
  const char mark = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (mark == 'x' && text.find_first_of("pP") != std::string_view::npos)
    return float_literal(context, text, true, loc);
  if (mark == 'x' || mark == 'b') return integer_literal(context, text, mark == 'x' ? 16 : 2, loc);
  return std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e' || c == 'E'; })
             ? float_literal(context, text, false, loc)
             : integer_literal(context, text, mark != 0 ? 8 : 10, loc);
}

}  // namespace shale::hlsl
