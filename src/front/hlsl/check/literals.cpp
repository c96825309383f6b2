// The types and values of number and character literals.
#include <cstdint>
#include <string>

#include "front/common/number_literal.h"
#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

[[noreturn]] void fail_as_malformed(ExprFactory& exprs, std::string_view text, Loc loc) {
  exprs.fail({loc, DiagnosticId::Syntax}, "'{}' is not a valid number", text);
}

TypedExpr float_literal(ExprFactory& exprs, const front::NumberLiteral& number,
                        std::string_view text, Loc loc) {
  const Options& options = exprs.options;
  const std::string suffix = lower_case(number.suffix);
  Base base = options.version > 2021 ? Base::Float : Base::LiteralFloat;
  if (suffix == "f" || suffix == "f32") {
    base = Base::Float;
  } else if (suffix == "h" || suffix == "f16") {
    if (suffix == "f16" && !options.native_16bit)
      exprs.fail({loc, DiagnosticId::NeedsExtension}, "'{}' needs {}", text,
                 exprs.diagnostics.flag_for(Setting::Native16BitTypes));
    base = options.native_16bit ? Base::Float16 : options.version > 2021 ? Base::Half : Base::Float;
  } else if (suffix == "l" || suffix == "f64") {
    base = Base::Double;
  } else if (!suffix.empty()) {
    fail_as_malformed(exprs, text, loc);
  }
  const Scalar scalar = scalar_of(base);
  const double value = scalar == Scalar::F32 ? number.as_float : number.as_double;
  return exprs.constant(exprs.module.scalar(scalar, encode_float(value, scalar)),
                        exprs.types.scalar(base), loc);
}

TypedExpr integer_literal(ExprFactory& exprs, const front::NumberLiteral& number,
                          std::string_view text, Loc loc) {
  const std::string suffix = lower_case(number.suffix);
  const bool is_unsigned = suffix.starts_with('u') || suffix.ends_with('u');
  const size_t longs = suffix.size() - (is_unsigned ? 1 : 0);
  if (longs > 2 || suffix.find(std::string(longs, 'l')) == std::string::npos)
    fail_as_malformed(exprs, text, loc);
  const bool may_be_unsigned = is_unsigned || number.radix != 10;
  u64 value = number.integer;
  Base base = Base::LiteralInt;
  if (exprs.options.version > 2021) {
    // As in C, the literal gets the first type that holds it. Both `l` and `ll` mean 64 bits.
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
                         std::string_view& swizzles) {
  if (text[0] == '\'') return character_literal(exprs, text, loc);
  for (size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
    if (dot + 1 == text.size() || (text[dot + 1] != 'x' && text[dot + 1] != 'r')) continue;
    swizzles = text.substr(dot + 1);
    text = text.substr(0, dot);
    break;
  }
  using Fault = front::NumberLiteral::Fault;
  const front::NumberLiteral number =
      front::read_number_literal(text, {.binary_integers = true, .hex_floats = true});
  if (number.fault == Fault::TooLarge) exprs.fail(loc, "'{}' does not fit in 64 bits", text);
  if (number.fault != Fault::None) fail_as_malformed(exprs, text, loc);
  return number.is_float ? float_literal(exprs, number, text, loc)
                         : integer_literal(exprs, number, text, loc);
}

}  // namespace shale::hlsl
