#include <charconv>
#include <cmath>

#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

TypedExpr float_literal(ExprFactory& exprs, std::string_view text, bool hex, Loc loc) {
  const char* first = text.begin() + (hex ? 2 : 0);
  const std::chars_format format = hex ? std::chars_format::hex : std::chars_format::general;
  double value = 0;
  const auto [end, error] = std::from_chars(first, text.end(), value, format);
  if (error == std::errc::result_out_of_range)
    value = text.find('-') == std::string_view::npos ? HUGE_VAL : 0;
  const std::string suffix = lower_case({end, text.end()});
  Base base = exprs.options.version > 2021 ? Base::Float : Base::LiteralFloat;
  if (suffix == "f" || suffix == "f32") {
    base = Base::Float;
  } else if (suffix == "h" || suffix == "f16") {
    if (suffix == "f16" && !exprs.options.native_16bit)
      exprs.fail(loc, "'{}' needs -enable-16bit-types", text);
    base = exprs.options.native_16bit     ? Base::Float16
           : exprs.options.version > 2021 ? Base::Half
                                          : Base::Float;
  } else if (suffix == "l" || suffix == "f64") {
    base = Base::Double;
  } else if (!suffix.empty()) {
    exprs.fail(loc, "'{}' is not a valid number", text);
  }
  // Reading a float as a double first could round it twice.
  if (float single = 0; scalar_of(base) == Scalar::F32 &&
                        std::from_chars(first, end, single, format).ec == std::errc())
    value = single;
  return exprs.constant(exprs.module.scalar(scalar_of(base), encode_float(value, scalar_of(base))),
                        exprs.types.scalar(base), loc);
}

TypedExpr integer_literal(ExprFactory& exprs, std::string_view text, int radix, Loc loc) {
  u64 value = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (radix == 16 || radix == 2 ? 2 : 0), text.end(), value, radix);
  if (error == std::errc::result_out_of_range)
    exprs.fail(loc, "'{}' does not fit in 64 bits", text);
  const std::string suffix = lower_case({end, text.end()});
  const bool is_unsigned = suffix.starts_with('u') || suffix.ends_with('u');
  const size_t longs = suffix.size() - (is_unsigned ? 1 : 0);
  if (error != std::errc() || longs > 2 ||
      suffix.find(std::string(longs, 'l')) == std::string::npos)
    exprs.fail(loc, "'{}' is not a valid number", text);
  const bool may_be_unsigned = is_unsigned || radix != 10;
  Base base = Base::LiteralInt;
  if (exprs.options.version > 2021) {
    // As in C, the first type that holds it; `l` and `ll` both ask for 64 bits.
    base = longs == 0 && !is_unsigned && value <= INT32_MAX       ? Base::Int
           : longs == 0 && may_be_unsigned && value <= UINT32_MAX ? Base::Uint
           : !is_unsigned && value <= INT64_MAX                   ? Base::Int64
                                                                  : Base::Uint64;
  } else if (longs == 2) {
    base = is_unsigned ? Base::Uint64 : Base::Int64;
  } else if (!suffix.empty()) {
    base = may_be_unsigned ? Base::Uint : Base::Int;
    if (value > UINT32_MAX)
      exprs.warn("conversion", loc,
                 formatted("'{}' is cut to 32 bits; only the suffixes ll and ull give 64", text));
    value &= UINT32_MAX;
  }
  return exprs.integer(static_cast<i64>(value), exprs.types.scalar(base), loc);
}

TypedExpr character_literal(ExprFactory& exprs, std::string_view text, Loc loc) {
  const std::string contents = pp::string_contents(text);
  if (contents.size() > 1) exprs.fail(loc, "{} is more than one character", text);
  return exprs.integer(static_cast<signed char>(contents[0]), exprs.types.uint, loc);
}

}  // namespace

TypedExpr number_literal(ExprFactory& exprs, std::string_view text, Loc loc,
                         std::string_view& swizzle) {
  if (text[0] == '\'') return character_literal(exprs, text, loc);
  for (size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
    if (dot + 1 == text.size() || (text[dot + 1] != 'x' && text[dot + 1] != 'r')) continue;
    swizzle = text.substr(dot + 1);
    text = text.substr(0, dot);
    break;
  }
  const char mark = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (mark == 'x' && text.find_first_of("pP") != std::string_view::npos)
    return float_literal(exprs, text, true, loc);
  if (mark == 'x' || mark == 'b') return integer_literal(exprs, text, mark == 'x' ? 16 : 2, loc);
  return std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e' || c == 'E'; })
             ? float_literal(exprs, text, false, loc)
             : integer_literal(exprs, text, mark != 0 ? 8 : 10, loc);
}

}  // namespace shale::hlsl
