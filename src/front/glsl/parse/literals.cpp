#include <cctype>
#include <charconv>
#include <cmath>

#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

struct Suffix {
  std::string_view text;
  Scalar scalar;
  Availability availability;
};

constexpr Suffix kIntegerSuffixes[] = {{"", Scalar::I32, {}},
                                       {"u", Scalar::U32, kFullIntegers},
                                       {"l", Scalar::I64, kInt64Types},
                                       {"ul", Scalar::U64, kInt64Types},
                                       {"s", Scalar::I16, kInt16Arithmetic},
                                       {"us", Scalar::U16, kInt16Arithmetic}};
constexpr Suffix kFloatSuffixes[] = {{"", Scalar::F32, {}},
                                     {"f", Scalar::F32, since(120, 300)},
                                     {"lf", Scalar::F64, kDoubleTypes},
                                     {"hf", Scalar::F16, kFloat16Arithmetic},
                                     {"fe2m1", Scalar::E2M1, with(EXT_float_e2m1)},
                                     {"fe3m2", Scalar::E3M2, with(EXT_float_e3m2)},
                                     {"fe2m3", Scalar::E2M3, with(EXT_float_e2m3)},
                                     {"fue8m0", Scalar::UE8M0, with(EXT_float_ue8m0)},
                                     {"fmxint8", Scalar::MXInt8, with(EXT_float_mxint8)}};

const Suffix* read_suffix(Context& context, std::span<const Suffix> known, std::string_view suffix,
                          const pp::Token& token) {
  const auto found =
      suffix.empty() ? known.begin() : std::ranges::find(known, lower_case(suffix), &Suffix::text);
  if (found == known.end()) {
    context.fail(token.loc, "'{}' is not a valid number", context.text(token.name));
    return nullptr;
  }
  return context.require_or_forgive(found->availability, token.loc, context.text(token.name),
                                    found->text == "f" ? "leave the 'f' out" : "")
             ? &*found
             : nullptr;
}

ir::Value read_float(Context& context, std::string_view text, const pp::Token& token) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const Suffix* suffix = read_suffix(context, kFloatSuffixes, {end, text.end()}, token);
  if (suffix == nullptr) return {};
  if (error == std::errc::result_out_of_range)
    value = text.find('-') == std::string_view::npos ? HUGE_VAL : 0;
  if (suffix->scalar != Scalar::F32)
    return context.module.scalar(suffix->scalar, encode_float(value, suffix->scalar));
  // Reading a float as a double first could round it twice.
  if (float single = 0; std::from_chars(text.begin(), end, single).ec == std::errc() &&
                        single != static_cast<float>(value))
    value = single;
  return context.module.float_near(value);
}

ir::Value read_integer(Context& context, std::string_view text, bool hex, const pp::Token& token) {
  u64 value = 0;
  const auto [end, error] = std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), value,
                                            hex              ? 16
                                            : text[0] == '0' ? 8
                                                             : 10);
  const Suffix* suffix = read_suffix(
      context, kIntegerSuffixes,
      error == std::errc::invalid_argument ? text : std::string_view(end, text.end()), token);
  if (suffix == nullptr) return {};
  if (error == std::errc() && truncate_bits(value, suffix->scalar) == value)
    return context.module.scalar(suffix->scalar, value);
  context.fail(token.loc, "'{}' does not fit in {} bits", text, bit_width(suffix->scalar));
  return {};
}

ir::Value read_number(Context& context, std::string_view text, const pp::Token& token) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  return !hex && std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e' || c == 'E'; })
             ? read_float(context, text, token)
             : read_integer(context, text, hex, token);
}

// To the preprocessor `0.5.xx` and `1u.xx` are one token each. A point after plain digits is the
// number's own.
Expr* read_with_swizzles(Context& context, std::string_view text, const pp::Token& token) {
  const size_t point = text.rfind('.');
  if (point == std::string_view::npos || point + 1 == text.size() || text[point + 1] <= '9' ||
      point == text.find_first_not_of("0123456789")) {
    const ir::Value value = read_number(context, text, token);
    if (text.size() == context.text(token.name).size()) context.scopes[token.name].number = value;
    return value ? context.constant(value, token.loc) : context.error_expr;
  }
  Expr* base = read_with_swizzles(context, text.substr(0, point), token);
  return failed(base) ? base : swizzle(context, base, text.substr(point + 1), token.loc);
}

}  // namespace

Expr* number_literal(Context& context, const pp::Token& token) {
  const ir::Value known = context.scopes[token.name].number;
  return known ? context.constant(known, token.loc)
               : read_with_swizzles(context, context.text(token.name), token);
}

std::string string_literal(Context& context, const pp::Token& token) {
  constexpr std::string_view kEscaped = "abfnrtv01234567\\'\"?";
  const std::string_view quoted = context.text(token.name);
  for (size_t at = quoted.find('\\'); at < quoted.size() - 2; at = quoted.find('\\', at + 2)) {
    const bool is_known = quoted[at + 1] == 'x'
                              ? std::isxdigit(static_cast<u8>(quoted[at + 2])) != 0
                              : kEscaped.find(quoted[at + 1]) != std::string_view::npos;
    if (!is_known)
      report_breach(context, token.loc,
                    formatted("'{}' starts no escape sequence here", quoted.substr(at, 2)),
                    "double the backslash");
  }
  return pp::string_contents(quoted);
}

}  // namespace shale::glsl
