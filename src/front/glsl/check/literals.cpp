// Checks number and string literals.
#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <string_view>

#include "front/common/number_literal.h"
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

const Suffix* read_suffix(const Environment& env, std::span<const Suffix> known,
                          std::string_view suffix, const pp::Token& token) {
  const auto found =
      suffix.empty() ? known.begin() : std::ranges::find(known, lower_case(suffix), &Suffix::text);
  if (found == known.end()) {
    env.error(token.loc, "'{}' is not a valid number", env.text(token.name));
    return nullptr;
  }
  return env.require_or_warn(found->availability, token.loc, env.text(token.name),
                             found->text == "f" ? "leave the 'f' out" : "")
             ? &*found
             : nullptr;
}

ir::Value read_number(TypeTable& types, std::string_view text, const pp::Token& token) {
  using Fault = front::NumberLiteral::Fault;
  const front::NumberLiteral number = front::read_number_literal(text);
  // With no digits, as in `0x`, the whole text fails as a suffix.
  const Suffix* suffix = read_suffix(
      types.env, number.is_float ? std::span<const Suffix>(kFloatSuffixes) : kIntegerSuffixes,
      number.fault == Fault::NoDigits ? text : number.suffix, token);
  if (suffix == nullptr) return {};
  if (suffix->scalar == Scalar::F32) {
    // Constant expressions are folded in double precision, so the double is kept. The exception is
    // a double that rounds to a different float than the digits do.
    const bool rounds_alike = static_cast<float>(number.as_double) == number.as_float;
    return types.module.float_near(rounds_alike ? number.as_double : double{number.as_float});
  }
  if (number.is_float)
    return types.module.scalar(suffix->scalar, encode_float(number.as_double, suffix->scalar));
  if (number.fault == Fault::None &&
      truncate_bits(number.integer, suffix->scalar) == number.integer)
    return types.module.scalar(suffix->scalar, number.integer);
  types.env.error(token.loc, "'{}' does not fit in {} bits", text, bit_width(suffix->scalar));
  return {};
}

// The preprocessor sees `0.5.xx` and `1u.xx` as one token each, so the swizzle is split off here.
// In `1.e3` and `1.f` the point follows plain digits, and belongs to the number.
Expr* read_with_swizzles(ExprBuilder& builder, SymbolTable& symbols, std::string_view text,
                         const pp::Token& token) {
  const size_t point = text.rfind('.');
  if (point == std::string_view::npos || point + 1 == text.size() || text[point + 1] <= '9' ||
      point == text.find_first_not_of("0123456789")) {
    const ir::Value value = read_number(builder.types, text, token);
    if (text.size() == builder.env.text(token.name).size())
      symbols.cache(token.name).number = value;
    return value ? builder.constant(value, token.loc) : builder.poison();
  }
  Expr* base = read_with_swizzles(builder, symbols, text.substr(0, point), token);
  return failed(base) ? base : swizzle(builder, base, text.substr(point + 1), token.loc);
}

std::string checked_string(const Environment& env, const pp::Token& token) {
  constexpr std::string_view kEscaped = "abfnrtv01234567\\'\"?";
  const std::string_view quoted = env.text(token.name);
  for (size_t at = quoted.find('\\'); at < quoted.size() - 2; at = quoted.find('\\', at + 2)) {
    const bool is_known = quoted[at + 1] == 'x'
                              ? std::isxdigit(static_cast<u8>(quoted[at + 2])) != 0
                              : kEscaped.find(quoted[at + 1]) != std::string_view::npos;
    if (!is_known)
      env.report_nonportable(token.loc,
                             formatted("'{}' starts no escape sequence here", quoted.substr(at, 2)),
                             "double the backslash");
  }
  return pp::string_contents(quoted);
}

}  // namespace

Expr* number_literal(ExprBuilder& builder, SymbolTable& symbols, const pp::Token& token) {
  const ir::Value known = symbols.cache(token.name).number;
  return known ? builder.constant(known, token.loc)
               : read_with_swizzles(builder, symbols, builder.env.text(token.name), token);
}

Expr* string_literal(ExprBuilder& builder, std::span<const pp::Token> pieces) {
  builder.env.require(with(EXT_debug_printf, EXT_abort, EXT_spirv_intrinsics), pieces[0].loc,
                      "a string literal");
  std::string text;
  for (const pp::Token& piece : pieces) text += checked_string(builder.env, piece);
  return builder.constant(builder.module.string(text), pieces[0].loc);
}

}  // namespace shale::glsl
